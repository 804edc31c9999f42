//! The words of the grammar that do not come from the data.
//!
//! Phrases are separated by a comma and a space. In a phrase, `a|b` is either word and `a?` may be left
//! out. The longest phrase wins, and of equals the first listed.

use till_retail::{Comparison, Dimension, Filter, Metric, Summary};

use super::token::{Ask, Count, Direction, Measure, Pointer, Token, Topic, Verb};

type Entries = Vec<(Vec<Token>, &'static str)>;

pub(super) fn entries() -> Entries {
    let single = [metrics(), nouns(), requests(), selections(), rankings(), operations(), talk(), absent()];
    let single = single.into_iter().flatten().map(|(token, phrases)| (vec![token], phrases));
    compounds().into_iter().chain(single).collect()
}

#[rustfmt::skip]
fn metrics() -> Vec<(Token, &'static str)> {
    use Metric::*;
    let metrics = [
        (Revenue, "net? revenue|revenues|sales|turnover|takings|income|earnings|rev|revs, spending, money, value, \
            worth, net? sales value|revenue|income, top line, monetary value?, net spend, expenditure, \
            lifetime revenue|sales, cash value, trade value, lifetime|total spend|spending, cash terms, amount spent"),
        (GrossRevenue, "gross revenue|sales|turnover|takings|rev|income|spend|value?, gross sales value|revenue, grossed"),
        (Returns, "returns|refunds|cancellations, value|amount|worth of the|all|our? returns|refunds|cancellations, \
            return|returns|refund|refunds|returned|refunded|cancellation|cancelled value|amount|amounts|total, \
            returns|refunds|cancellations cost us, money back, \
            value of the? returned|cancelled|refunded goods|items|orders|products|stock, credit notes"),
        (ReturnRate, "return|returns|refund|cancellation rate|rates|ratio|percentage|%, \
            rate|rates of returns|return|refunds|cancellations"),
        (Units, "units|unit|quantity|quantities|qty|volume|volumes|pieces|pcs, unit sales|volume|volumes|count|counts, \
            sales volume|volumes|quantity|units, item count|counts, volume of sales"),
        (UnitsReturned, "return|returns volume|quantity|units"),
        (Charges, "charges, non merchandise|product charges|lines|items|charge|codes?, charge lines, \
            postage ,? and? other|fees and? other? non? merchandise? charges|lines|fees?, fees and postage|charges"),
        (Orders, "order|invoice|transaction count|counts|volume|volumes|numbers, volume of orders, times"),
        (Customers, "customer|buyer count|counts|numbers, size of the|our customer base"),
        (Products, "product|sku count|counts"),
        (AverageOrderValue, "aov|aovs, average|avg|mean|typical order|basket|invoice|transaction value|val|values|size|spend|amount|total, \
            basket value|values|size|sizes|spend, order size"),
        (AveragePrice, "average|avg|mean unit|selling|sale|sales|item? price|prices, asp, \
            average|avg|mean? unit|selling|sale? price per unit|item|piece sold?, \
            a|an|each unit|item sell|sold|go for, unit|selling price|prices"),
        (RevenuePerCustomer, "ltv|clv|cltv|arpu, customer? lifetime value, life time value, \
            average|avg|mean customer spend|value|revenue"),
        (OrdersPerCustomer, "purchase|order|ordering|buying frequency"),
        (NewCustomers, "brand? new customers|customer|buyers|buyer|custs|clients|accounts|shoppers, \
            first time customers|buyers|shoppers|purchasers, are|were brand? new to? us?, first timers, newcomers, customer acquisition|acquisitions, \
            new customer count|counts|acquisition|acquisitions|numbers, newly acquired customers"),
        (RepeatRate, "repeat purchase|purchasing|customer|order|buyer|buying? rate|rates, reorder|repurchase rate, \
            returning customer rate, rate of repeat purchase|purchases|customers"),
        (ChurnRate, "customer? churn|attrition rate|rates|percentage?"),
        (Retention, "customer? retention rate|rates|curve?, retained|retain"),
        (Recency, "recency, days since their|the? last order|purchase"),
        (RecencyScore, "recency|r score|scores"),
        (FrequencyScore, "frequency|f score|scores"),
        (MonetaryScore, "monetary|m score|scores"),
    ];
    metrics.map(|(metric, phrases)| (Token::Metric(metric), phrases)).into()
}

#[rustfmt::skip]
fn nouns() -> Vec<(Token, &'static str)> {
    use Dimension::*;
    let nouns = [
        (Country, "country|market|nation|territory|destination", "countries|markets|nations|territories|destinations"),
        (Product, "product|sku|item|article|design, stock|product|item code, product line, stockcode, code",
            "products|skus|prods|articles|designs|goods|merchandise, stock|product|item codes, product lines"),
        (Customer, "customer|buyer|client|account|cust|shopper|person|purchaser, customer id|account",
            "customers|buyers|clients|accounts|custs|shoppers|people|purchasers|individuals, customer base|ids|accounts, anyone|anybody"),
        (Order, "invoice|transaction|basket, single|individual order|invoice|transaction|purchase",
            "orders|invoices|transactions|purchases|baskets, single|individual|sales orders|invoices"),
        (Segment, "customer? rfm? segment, rfm customer? segment|group", "customer? rfm? segments|segmentation, rfm customer? segments|groups"),
        (Cluster, "customer? cluster, k means cluster", "customer? clusters, k means clusters"),
        (Cohort, "monthly? customer|acquisition? cohort, month of first order|purchase, first order|purchase month",
            "monthly? customer|acquisition? cohorts"),
        (Year, "calendar? year|yr", "calendar? years|yrs"),
        (Quarter, "calendar? quarter|qtr", "calendar? quarters|qtrs"),
        (Month, "calendar|single? month|mth", "calendar? months|mths"),
        (Week, "iso|single|trading? week|wk", "iso? weeks|wks"),
        (Day, "single|trading|calendar? day|date", "single|trading|individual? days|dates"),
        (Weekday, "weekday, day of the? week, week day", "days of the? week"),
        (Hour, "hour, hour|time of the? day, trading hour", "hours, hours|times of the? day, trading hours"),
        (MonthOfYear, "month of the? year", "months of the? year"),
    ];
    let forms = |(dimension, one, many): (Dimension, _, _)| {
        [(Token::Noun(dimension.clone(), Count::One), one), (Token::Noun(dimension, Count::Many), many)]
    };
    nouns.into_iter().flat_map(forms).chain([(Token::Items, "items|things")]).collect()
}

#[rustfmt::skip]
fn requests() -> Vec<(Token, &'static str)> {
    vec![
        (Token::Ask(Ask::HowMany), "how many"),
        (Token::Ask(Ask::NumberOf), "number|numbers|count|counts|num|no|tally|range|variety of, count|headcount, count up"),
        (Token::Ask(Ask::HowMuch), "how much|far"),
        (Token::Ask(Ask::How), "how|hows, how big|large|high|well|bad|good|healthy"),
        (Token::Ask(Ask::Which), "which, which one|ones"),
        (Token::Ask(Ask::What), "what|whats|wat|wats|wht"),
        (Token::Ask(Ask::Who), "who|whos|whom"),
        (Token::Ask(Ask::When), "when"),
        (Token::Ask(Ask::Where), "where"),
        (Token::Ask(Ask::List), "list|name|identify"),
        (Token::Ask(Ask::Show), "show|give|gimme|tell|find|plot|chart|graph|display|calculate|compute|fetch|provide|check|draw|track|grab|confirm|summarise|summarize|visualise|visualize|report, \
            lay|set|map|figure|print out, walk|take|talk|run me|us through, run through, tot|total|sum|tally|draw up, double check, \
            pull up|out|together?, work out, find out, look up, dig out|up, get|send|remind me, let me know|see|have, bring up, run me"),
        (Token::Verb(Verb::Sell), "sell|sells|sold|selling|shift|shifted|shifts|ship|shipped|traded|dispatched, sale, we move|moved, \
            go|went out of? the door"),
        (Token::Verb(Verb::Buy), "buy|buys|bought|buying|purchased|purchasing"),
        (Token::Verb(Verb::Order), "ordered|ordering|place|placed|places|placing|shopped, shop with|from us, put in"),
        (Token::Verb(Verb::Earn), "earn|earns|earned|earning|spend|spends|spent|generate|generates|generated|generating|netted|invoiced|billed|banked, ring|rang|rung|rack|racked|clock|clocked up, \
            bring|brings|brought|bringing|pull|pulled|pulls|rake|raked in, turn|turned|turns over, \
            contribute|contributes|contributed"),
        (Token::Verb(Verb::Return), "return|returned|refund|refunded|cancelled|canceled|credited, \
            send|sends|sent|sending|give|gave|given|pay|paid back, lose|lost to returns|refunds|cancellations, \
            pay|paid out in refunds"),
    ]
}

#[rustfmt::skip]
fn selections() -> Vec<(Token, &'static str)> {
    use Direction::{Down, Up};
    let weekdays = |days: &[&str]| Token::Value(Filter::is(Dimension::Weekday, days.iter().copied()));
    vec![
        (Token::Value(Filter::guests()), "guest|guests, guest customers|buyers|shoppers|checkouts|checkout, \
            anonymous|unidentified|unregistered|unknown customers|buyers|shoppers?, \
            lines|customers? with|without|have|has|had no|a|any? customer id|ids|number|attached|recorded, \
            lines? with no customer, no|missing customer id|ids, lines? without a customer, \
            customers? with|without no|an id|ids"),
        (Token::Value(Filter::guests().complement()), "known|identified|registered, with a customer id|number"),
        (weekdays(&["Saturday", "Sunday"]), "weekend|weekends"),
        (weekdays(&["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]), "on weekdays, monday to|through? friday"),
        (Token::Noun(Dimension::Weekday, Count::Many), "weekdays"),
        (Token::AllTime, "of? all time, alltime, ever, lifetime, to date, so far, on record, historically, all years|dates, \
            the? whole|entire|full|complete data|dataset|history|period|time|range set|range|period?, \
            all of? the|our? available? data|history|records, since the very? start|beginning, \
            since we started|began|opened trading?, since records began, in our history, remove|drop|clear|without the date|year|time|period filter|limit|restriction, \
            all of? the? years|time we have?, the whole two years, any year|time, at any point|time"),
        (Token::Everything, "overall, the? whole|entire business|company|shop|store, company|business|store|shop wide, \
            worldwide|globally|global|everywhere|everything, across the board|business|company, as a whole, grand total, \
            in general, remove|drop|clear|without the|all|any? filter|filters, no filter|filters"),
        (Token::All(Dimension::Country), "all the|our? countries|markets, any country, regardless of country, remove|drop|clear|without the country filter|restriction"),
        (Token::All(Dimension::Product), "all the? designs|colours|colors|variants|varieties|kinds|types|styles|versions|sizes, \
            of? any|every design|colour|kind|type|variety|style|sort"),
        (Token::All(Dimension::Customer), "everyone|everybody"),
        (Token::Rest(Some(Dimension::Country)), "all? the? rest of the? world|countries|globe, row, everywhere|anywhere else, elsewhere, \
            all? the|our? other|remaining countries|markets, every|any other country|market, \
            abroad|overseas|international|internationally|foreign|export|exports"),
        (Token::Rest(Some(Dimension::Customer)), "everyone|everybody else, all? the|our? other customers|segments"),
        (Token::Rest(None), "all? the rest|others, everything else, all? the? other products|days, all others, rest of the week"),
        (Token::Shift(Some(Dimension::Year), Down), "a|one|the? year earlier|before|ago|previously|prior that?, \
            previous|prior|preceding year, twelve|12 months earlier|before"),
        (Token::Shift(Some(Dimension::Quarter), Down), "a|one|the? quarter earlier|before that?, previous|prior|preceding quarter"),
        (Token::Shift(Some(Dimension::Month), Down), "a|one|the? month earlier|before that?, previous|prior|preceding month"),
        (Token::Shift(Some(Dimension::Week), Down), "a|one|the? week earlier|before that?, previous|prior|preceding week"),
        (Token::Shift(Some(Dimension::Day), Down), "a|one|the? day earlier|before that?, previous|prior|preceding day"),
        (Token::Shift(None, Down), "the period|one before that?, previous|prior|preceding period"),
        (Token::Shift(Some(Dimension::Year), Up), "a|one|the year later|after that?, the following|next year"),
        (Token::Shift(Some(Dimension::Quarter), Up), "a|one|the quarter later|after that?, the following|next quarter"),
        (Token::Shift(Some(Dimension::Month), Up), "a|one|the month later|after that?, the following|next month"),
        (Token::Shift(Some(Dimension::Week), Up), "a|one|the week later|after that?, the following|next week"),
        (Token::Shift(Some(Dimension::Day), Up), "a|one|the day later|after that?, the following|next day"),
        (Token::SamePeriod, "same|equivalent|corresponding period|months|month|quarter|dates|days|time|stretch|span|window|range|half|weeks, \
            same two|three|six|nine|eleven|11 months|days"),
        (Token::Exclude, "exclude|excluding|excl|ex|except|without|outside|non|besides|minus|bar|barring|leave|leaving|strip|stripping|disregard|disregarding|omit|omitting|ignore|ignoring|skip|remove|removing|beyond|hide, \
            apart|aside from, other than, not counting|including, leave|leaving|take|taking|strip|stripping|filter|cut|keep out|off, \
            leave|leaving|setting|putting aside, get rid of, with the exception of, \
            if you|we|i exclude|ignore|remove|drop, if you|we|i leave|take|strip out, do not count|include, drop the, anywhere|everywhere|everything|everyone but"),
        (Token::Excluded, "excluded|removed|aside|omitted|out, left|taken|stripped|filtered out|off, \
            take|leave|strip|filter|cut it|them|that|those out, drop|exclude|remove|ignore it|them|those, out of it"),
        (Token::Include, "include|including|incl|included|add|adding|alongside, as well, too, along with, back in, put it|them? back in?"),
        (Token::Not, "not|no|nothing|none|didnt|havent|hasnt|dont|werent|arent"),
        (Token::Never, "never"),
        (Token::Since, "since then|that?, again, afterwards|thereafter|subsequently, after that, any more, anymore, come|came|been back"),
        (Token::Both, "both"),
        (Token::BoughtWith, "together with, alongside of, in the same order|orders|basket|baskets|invoice|invoices as|with, \
            bought|purchased|ordered|sold|sells|sell|buy|goes|go together|along? with|alongside, paired with"),
        (Token::FirstOrder, "very? first ever? order|orders|purchase|purchases|ordered|bought|purchased|buy|sold|sell|sale, \
            for the very? first time, acquire|acquired|joined, started buying|ordering"),
        (Token::LastOrder, "last|latest order|purchase|ordered|bought|buy|sell|sold|sale, most recent order|purchase|sale, last place an order"),
    ]
}

#[rustfmt::skip]
fn rankings() -> Vec<(Token, &'static str)> {
    use Direction::{Down, Up};
    let (units, orders, revenue) = (Some(Metric::Units), Some(Metric::Orders), Some(Metric::Revenue));
    vec![
        (Token::Best(Up, None), "top|best|biggest|largest|highest|greatest|strongest|leading|peak|peaked|max|maximum|widest|broadest|sharpest|steepest|heaviest, \
            top|best|highest|strongest performing|ranked|ranking, number one, no 1, led|leads|lead|topped|tops, \
            came|comes|come out? on? top|first, most important|successful"),
        (Token::Best(Down, None), "bottom|worst|smallest|lowest|weakest|poorest|min|minimum, worst|lowest|poorest|weakest performing"),
        (Token::Best(Up, units), "best|top|biggest|highest selling, bestselling, most popular, favourite|favorite"),
        (Token::Best(Down, units), "worst|slowest|lowest|least|poorest selling|moving, least popular"),
        (Token::Best(Up, orders), "busiest, most active|frequent, most often|frequently|commonly"),
        (Token::Best(Down, orders), "quietest|slackest, least busy|active|often|frequently"),
        (Token::Best(Up, revenue), "most valuable|lucrative, highest|top|best grossing"),
        (Token::Best(Down, revenue), "least valuable, slowest"),
        (Token::Best(Up, Some(Metric::AveragePrice)), "most expensive, priciest|dearest, highest priced"),
        (Token::Best(Down, Some(Metric::AveragePrice)), "cheapest, least expensive, lowest priced"),
        (Token::Most(Up), "most|furthest|farthest|hardest"),
        (Token::Most(Down), "least|fewest"),
        (Token::More(Up), "more|higher|bigger|larger|greater|better|stronger|ahead, beat|beats|outperform|outperformed|wins|won|win"),
        (Token::More(Down), "less|fewer|lower|smaller|worse|weaker|behind"),
        (Token::Rank, "rank|ranks|ranked|ranking|rankings|sort|sorted|leaderboard, league table, in order of?"),
        (Token::Sorted(Up), "highest|biggest|largest|best|most first, descending|desc order?, \
            from? highest|high|biggest|largest|best|most|top to lowest|low|smallest|worst|least|bottom|fewest"),
        (Token::Sorted(Down), "lowest|smallest|worst|least|fewest first, ascending|asc order?, \
            from? lowest|low|smallest|worst|least to highest|high|biggest|largest|best|most"),
    ]
}

#[rustfmt::skip]
fn operations() -> Vec<(Token, &'static str)> {
    use Dimension::{Country, Day, Hour, Month, Quarter, Week, Year};
    vec![
        (Token::By, "by, in terms of, based on, according to, measured|going|judged|grouped by"),
        (Token::Each, "per|each|every, each of, each one of?"),
        (Token::Every(Year), "yearly|annually|annual, year by|to year, over|through the years"),
        (Token::Every(Quarter), "quarterly, quarter by|to quarter, over|through the quarters"),
        (Token::Every(Month), "monthly, month by|to month, over|through the months"),
        (Token::Every(Week), "weekly, week by|to week, over|through the weeks"),
        (Token::Every(Day), "daily, day by|to day"),
        (Token::Every(Hour), "hourly, hour by hour"),
        (Token::Every(Country), "country by country"),
        (Token::Split, "break|breaks|broken|broke down|out|up?, breakdown|split|splits|separately|individually|respectively|distribution|distributed|spread|divided|mix|vary|varies"),
        (Token::Together, "combined|together|altogether|collectively|jointly, put|taken|added|lumped together|up, in total|all, \
            between them, all told, as one number|figure|group|total, as a group"),
        (Token::Distinct, "different|distinct|unique|separate|individual"),
        (Token::Summary(Summary::Mean), "average|avg|mean|averaged|typical|typically"),
        (Token::Summary(Summary::Median), "median"),
        (Token::Versus, "vs|versus|v|against|than, compare|compares|compared|comparing|comparison|contrast, relative|next to, \
            stack|stacks|stacked|measure|measures up, side by side, head to head"),
        (Token::Change(Some(Direction::Up)), "grow|grows|grew|grown|growth|growing|increase|increases|increased|rise|rose|risen|gain|gains|gained|uplift|jump|jumped|improve|improved|improvement, \
            go|goes|went|gone up, up on?, climb|climbed"),
        (Token::Change(Some(Direction::Down)), "fall|falls|fell|fallen|drop|drops|dropped|decline|declines|declined|declining|decrease|decreases|decreased|shrink|shrank|shrunk|lose|lost, \
            go|goes|went|gone down, down on?, dip|dipped|slip|slipped|slump|slumped|reduction, fall|fell|drop|dropped off"),
        (Token::Change(None), "change|changes|changed|difference|differ|gap|delta|move|moved|movement|variance, \
            go|going|went|gone|trending? up or down, shift in, rise|rose|grow|grew|increase|increased or fall|fell|shrink|shrank|decrease|decreased|drop|decline, \
            getting better|worse or? better|worse?, rising or falling, growing or shrinking, going up|down, rising|falling|increasing|decreasing|improving|changing"),
        (Token::Trend, "trend|trends|trended|trending|evolve|evolved|evolution|develop|developed|timeline|seasonal|seasonality|trajectory|progression|progressed, \
            over|through time, time series, trend line"),
        (Token::OnPrevious(Year), "year on|over year, yoy"),
        (Token::OnPrevious(Quarter), "quarter on|over quarter, qoq"),
        (Token::OnPrevious(Month), "month on|over month, mom"),
        (Token::OnPrevious(Week), "week on|over week"),
        (Token::Share, "share|shares|percentage|percentages|percent|pct|proportion|fraction|portion|slice|%|contribution|rate|chunk, per cent, what part, \
            percentage|percent|relative terms, proportionally"),
        (Token::Currency("GBP"), "£|pounds|pound|gbp|sterling|quid, pounds sterling, pound|£ terms|value|amount"),
        (Token::Currency("USD"), "$|dollars|dollar|usd"),
        (Token::Currency("EUR"), "€|euros|euro|eur"),
        (Token::Currency("JPY"), "¥|yen|jpy"),
        (Token::Bound(Comparison::Over), "over|above|exceeding|exceeded|exceed|exceeds|passed|>, more|greater|higher|bigger|larger than, in excess of, north of"),
        (Token::Bound(Comparison::AtLeast), "at least, >=, no|not less|fewer than, a? minimum|min of"),
        (Token::Bound(Comparison::Under), "under|below|<, less|fewer|lower|smaller than"),
        (Token::Bound(Comparison::AtMost), "at most, <=, no|not more than, a? maximum of, up to"),
        (Token::Bound(Comparison::Exactly), "exactly|precisely|="),
        (Token::BoundAfter(Comparison::AtLeast), "or|and more|above|over|higher|greater|up, +"),
        (Token::BoundAfter(Comparison::AtMost), "or|and less|fewer|below|under|lower"),
    ]
}

#[rustfmt::skip]
fn talk() -> Vec<(Token, &'static str)> {
    vec![
        (Token::Pointer(Pointer::It), "it|its|he|she|his|her|him, that|this one, the winner"),
        (Token::Pointer(Pointer::They), "they|them|their|theirs|those|these, the|those|these two, those|these ones|three|four|five|ten"),
        (Token::Pointer(Pointer::That), "that|this"),
        (Token::Pointer(Pointer::Place), "there"),
        (Token::Pointer(Pointer::Time), "that|this|those same? period|time|range|dates|window, back then"),
        (Token::Pointer(Pointer::Row(Some(0))), "the top|first|best|biggest one, the former|leader"),
        (Token::Pointer(Pointer::Row(Some(1))), "the runner up, the latter"),
        (Token::Pointer(Pointer::Row(None)), "the last|bottom one"),
        (Token::Continue, "what|how about, same, same thing|question|list|ranking|again|figure|figures|numbers|view|breakdown again?, \
            instead, i meant|mean, make it|that, switch|change|swap it|that? to, use|using|try|redo|rerun|ditto|likewise, \
            narrow|limit|restrict|filter|cut|extend|expand|trim it|that|this? down? to, what if, this time, repeat that|it, \
            that|it? should have? be|been|say|said"),
        (Token::Fresh, "a? different|new|another|separate|unrelated|next question|topic|subject, unrelated, start over|again|fresh, \
            change|changing of|the? subject|topic|tack, switching topic|topics|gears, forget|scrap about? that|it|this, moving on, never mind that?, \
            on a different|separate note, on another note, something else|different"),
        (Token::Aside, "hi|hello|hey|hiya|howdy there|till|team|all?, good morning|afternoon|evening, cheers|thx|ta|ty, \
            many? thanks|thank you? so|very|a? much|lot|million|again?, thanks in advance, much appreciated, \
            sorry|apologies to? bother|trouble|bug? you? again?, a? quick question|one|q|check|favour, out of interest|curiosity, \
            hope you are|'re well, no rush, asap|urgent|urgently, when you get|have a minute|moment|chance|sec|second, \
            morning|afternoon|evening all|team|everyone|folks, a? couple of things|questions|figures|numbers, \
            one|two|three quick|separate? thing|things|question|questions|figure|figures|number|numbers|ask|asks :|-|., sanity check, \
            if possible, if you can|could, if you do not mind, one more|last thing|question, last one"),
        (Token::Filler, ",|:|-|\"|'s|'re|'m|'ve|'d, \
            a|an|the|of|in|on|at|for|from|to|with|within|during|across|through|throughout|into|among|amongst|between|as|about|around, \
            and|or|but|then|so|also|plus|now|only|just|alone|solely|specifically|all|any|some|either|whose|whether, \
            is|are|was|were|be|been|being|am|do|does|did|done|doing|have|has|had|having|can|could|would|may, \
            i|im|me|my|we|us|our|ours|you|your, is|are|was|were|has|have there, there is|are|was|were, \
            please|pls|plz|kindly|ok|okay|right|well|actually|oh|um|hmm|yes|yeah|great|good|nice|cool|perfect|fine|interesting|oops|wait|alright|finally, \
            need|needs|want|wanted|like|love|know|see|view|wondering|wonder|curious|let|lets|help, any idea|chance, look|looks|looked|looking at|like?, \
            get|gets|got|getting|take|takes|took|taken|make|makes|made|making|receive|received|bring|brings|brought|put, \
            come|comes|came|coming|go|goes|went|process|processed|handle|handled|record|recorded|log|logged|book|booked|raise|raised|issue|issued, \
            achieve|achieved|manage|managed|hit|reach|reached|saw|seen|serve|served|produce|produced|run|runs|ran|stand|stands|sit|sits, \
            perform|performs|performed|performance|fare|fared|appear|appears|appeared|happen|happened|tend|belong|belongs|based|located, \
            represent|represents|represented|drive|drives|drove|attract|attracted|attributable, pick|picked|sign|signed up, \
            account|accounts|accounted|accounting for, add|adds|added|make|makes|made|end|ended up to?, work|works|worked out at|to, \
            fall|falls|fell into, count|counts|counted|class|classed|classified|labelled as, pay|paid, \
            total|totals|totalled|sum|amount|amounts|amounted|figure|figures|number|numbers|stats|result|results|level|levels|size|sizes|net|absolute terms?, \
            picture|pattern|profile|rundown|basis|ballpark|rough|precise|respective|wise|front, run down, to hand, handy, \
            contain|contains|contained|containing|feature|features|featured|featuring|involving|involve|involved, \
            arrive|arrived|land|landed|originate|originated|attributed|associated|live|living|fulfil|fulfilled|charge|charged|yet|already|even, \
            is|was|are|were down to, due to, dependent|reliant|depend|rely on|upon?, someone|somebody|asking|asked|ask|interested|keen|able|mind|possible, \
            'm|am|'re after, trying to, understand, no wait|sorry, i e, net|nets|netted out to|at?, gave|gives|given, bottom line, \
            headline|key|kpis|kpi|metrics|summary|snapshot|overview, a|the list|table|chart|graph|report, table of, line|bar chart|graph, \
            roughly|approximately|exact|actual|currently|current|quick|quickly|really|still|usually|generally|simply|active|paying|inclusive|single, \
            is|are enough|plenty, will|would do, at the moment, right now, the? whole|full|entire, the course of, the? data|dataset set?, the? business|company, the shop|store, \
            something|anything|stuff|else, period, like for like, at all, rfm, on the|that|this list, in the|that list, names|ids"),
    ]
}

#[rustfmt::skip]
fn absent() -> Vec<(Token, &'static str)> {
    let topics = [
        (Topic::Measure, "gross|net? profit|profits|profitable|profitability|margin|margins|markup, cost|costs|cogs|expenses|roi|ebitda|loss|losses, \
            vat|tax|taxes|discount|discounts|discounted|commission|budget|target|targets|stock|inventory|traffic|visits|visitors|conversion|clicks, \
            satisfaction|nps|rating|ratings|reviews|complaints|salary|salaries|wages|weight, market share"),
        (Topic::Attribute, "age|ages|aged|older|younger|gender|male|males|female|females|men|women|demographic|demographics, \
            city|cities|town|towns|county|counties|region|regions|state|states|postcode|postcodes|address|addresses|continent|continents, \
            channel|channels|online|offline|web|website|app|email|emails|campaign|campaigns|marketing|advertising|ads|promotion|promotions|promo|coupon|coupons, \
            payment|payments|paypal|delivery|deliveries|delivered|shipping|courier|supplier|suppliers|category|categories|brand|brands, \
            staff|employee|employees|salesperson|rep|reps|stores|branches|wholesale|retail|competitor|competitors|weather|fiscal|financial"),
        (Topic::Future, "will|'ll|forecast|forecasts|forecasted|predict|predicted|prediction|projected|projection|expect|expected|likely|future|tomorrow, \
            next year|quarter|month|week, going to"),
        (Topic::Cause, "why|cause|caused|causes|causing|reason|reasons, how come"),
        (Topic::Advice, "should|recommend|suggest|advice|advise"),
        (Topic::Action, "delete|erase|update|edit|insert|rename|wipe|merge"),
    ];
    topics.map(|(topic, phrases)| (Token::Absent(topic), phrases)).into()
}

/// Phrases that stand for several tokens.
#[rustfmt::skip]
fn compounds() -> Entries {
    use Count::{Many, One};
    use Direction::{Down, Up};
    let product = |count| Token::Noun(Dimension::Product, count);
    let customer = |count| Token::Noun(Dimension::Customer, count);
    let sells = |direction| Token::Best(direction, Some(Metric::Units));
    let times = |count: f64| [Token::Number(count, Measure::Plain), Token::Metric(Metric::Orders)];
    let bound = |op, count| [&[Token::Bound(op)][..], &times(count)].concat();
    let segment = |name: &str| Token::Value(Filter::is(Dimension::Segment, [name]));
    let (revenue, up) = (Token::Metric(Metric::Revenue), Token::Change(Some(Up)));
    vec![
        (vec![sells(Up), product(One)], "bestseller"),
        (vec![sells(Up), product(Many)], "bestsellers|favourites|favorites"),
        (vec![Token::Verb(Verb::Sell), product(One)], "seller"),
        (vec![Token::Verb(Verb::Sell), product(Many)], "sellers"),
        (vec![Token::Verb(Verb::Earn), product(One)], "earner, money maker|spinner"),
        (vec![Token::Verb(Verb::Earn), product(Many)], "earners, money makers|spinners"),
        (vec![Token::Verb(Verb::Earn), customer(One)], "spender"),
        (vec![Token::Verb(Verb::Earn), customer(Many)], "spenders"),
        (vec![Token::Best(Up, None), up.clone(), Token::Share], "fastest growing, grew|grown|growing|grow the? fastest"),
        (vec![Token::Split, Token::Pointer(Pointer::That)], "break|split it|that|this|them|those|these down|out|up?"),
        (vec![Token::Each, Token::Noun(Dimension::Cluster, One)], "cluster our|the|my customers, group our|the|my? customers into clusters"),
        (vec![Token::Each, Token::Noun(Dimension::Segment, One)], "segment our|the|my customers, group our|the|my? customers into segments"),
        (vec![Token::Most(Up), Token::Metric(Metric::Revenue)], "most cash|business"),
        (vec![Token::Unknown], "both years"),
        (bound(Comparison::AtLeast, 1.0), "at least one sale"),
        (vec![up], "risers|gainers|growers"),
        (vec![Token::Change(Some(Down))], "fallers|decliners|losers"),
        (vec![Token::More(Up), Token::Metric(Metric::Orders)], "busier, more often|frequently"),
        (vec![Token::More(Up), Token::Metric(Metric::Units)], "more popular, outsell|outsold|outsells"),
        (vec![Token::Ask(Ask::HowMany), Token::Metric(Metric::Orders)], "how often|frequently"),
        (vec![Token::Ask(Ask::HowMuch), revenue.clone()], "how much business, how many pounds"),
        (vec![Token::Ask(Ask::What), Token::Noun(Dimension::Hour, One)], "what time of? the? day?"),
        (vec![Token::Summary(Summary::Median), Token::Metric(Metric::GrossRevenue), Token::Each, Token::Noun(Dimension::Order, One)],
            "median order|basket|invoice|transaction value|size|amount|total?"),
        ([Metric::RecencyScore, Metric::FrequencyScore, Metric::MonetaryScore].map(Token::Metric).into(), "rfm score|scores|profile"),
        (times(1.0).into(), "once"),
        (times(2.0).into(), "twice"),
        (bound(Comparison::Over, 1.0), "multiple times|orders|purchases, a second time|order"),
        ([vec![customer(Many)], bound(Comparison::Over, 1.0)].concat(), "repeat|returning customers|buyers|purchasers|shoppers"),
        ([vec![customer(Many)], bound(Comparison::Exactly, 1.0)].concat(), "one time|off customers|buyers|purchasers|shoppers, one timers"),
        (vec![segment("VIP"), customer(Many)], "vips"),
        (vec![segment("VIP")], "vip"),
        (vec![segment("Regular"), customer(Many)], "regulars"),
        (vec![segment("Regular")], "regular"),
        (vec![segment("At-Risk")], "at risk, atrisk"),
        (vec![segment("Churned")], "churned|lapsed"),
        (vec![Token::Exclude, Token::Metric(Metric::Returns)],
            "before any? taking|deducting|subtracting|netting? off|out? any? returns|refunds|cancellations are|were? taken|deducted|netted|subtracted? off|out?, \
            gross of returns|refunds"),
        (vec![Token::Include, Token::Metric(Metric::Returns)],
            "after taking|deducting|subtracting? off|out? returns|refunds|cancellations are|were? taken|deducted|netted? off|out?, \
            net of returns|refunds|cancellations, minus|less returns|refunds"),
    ]
}
