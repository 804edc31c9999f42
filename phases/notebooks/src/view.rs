//! What a cell displays.

use till_agent::Event;
use till_analyst::receipts::Receipt;
use till_analyst::{Answer, Progress};
use till_retail::Table;

const MOST_ROWS: usize = 25;

/// HTML in which all text from data, users and models is escaped.
#[derive(Debug, Default)]
pub struct View(String);

impl View {
    /// The kernel calls this on a cell's last expression.
    pub fn evcxr_display(&self) {
        println!("EVCXR_BEGIN_CONTENT text/html\n{}\nEVCXR_END_CONTENT", self.0);
    }

    pub(crate) fn text(self, text: impl AsRef<str>) -> Self {
        self.html(format!("<p>{}</p>", escape(text.as_ref())))
    }

    pub(crate) fn caption(self, text: impl AsRef<str>) -> Self {
        self.html(format!("<p><b>{}</b></p>", escape(text.as_ref())))
    }

    pub(crate) fn note(self, text: impl AsRef<str>) -> Self {
        self.html(format!("<div><small>{}</small></div>", escape(text.as_ref())))
    }

    pub(crate) fn code(self, text: impl AsRef<str>) -> Self {
        self.html(format!("<pre style=\"max-height:24em;overflow:auto\">{}</pre>", escape(text.as_ref())))
    }

    /// plotters escapes the labels. One line keeps them from ending the kernel's content block.
    pub(crate) fn svg(self, svg: &str) -> Self {
        self.html(svg.replace(['\n', '\r'], " "))
    }

    pub(crate) fn grid(self, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        let cell = |tag, text: &str| format!("<{tag} style=\"text-align:left\">{}</{tag}>", escape(text));
        let row = |cells: Vec<String>| cells.iter().map(|text| cell("td", text)).collect::<String>();
        let body: String = rows.map(|cells| ["<tr>", &row(cells), "</tr>"].concat()).collect();
        if body.is_empty() {
            return self.text("Nothing.");
        }
        let header: String = header.iter().map(|title| cell("th", title)).collect();
        self.html(format!("<table><tr>{header}</tr>{body}</table>"))
    }

    pub(crate) fn table(self, table: &Table) -> Self {
        let header: Vec<_> = table.columns.iter().map(|column| column.name.as_str()).collect();
        let row = |row| (0..header.len()).filter_map(|column| table.display(row, column)).collect();
        let view = self.caption(&table.reading).grid(&header, (0..table.rows.len().min(MOST_ROWS)).map(row));
        match table.rows.len() {
            rows if rows > MOST_ROWS => view.note(format!("The first {MOST_ROWS} of {rows} rows.")),
            _ => view,
        }
    }

    pub(crate) fn receipts(self, receipts: &[Receipt]) -> Self {
        receipts.iter().fold(self, |view, it| {
            view.note(format!("Receipt: {} is {}, row {}, {}", it.text, it.table, it.row + 1, it.column))
        })
    }

    pub(crate) fn answer(self, answer: &Answer) -> Self {
        let view =
            self.caption(format!("{} ({})", answer.outcome, answer.answered_by.label)).text(&answer.answer);
        let view =
            answer.tables.iter().fold(view, |view, result| view.table(result)).receipts(&answer.receipts);
        let cited = answer.citations.iter().map(|citation| format!("Definition: {}", citation.title));
        cited.chain(answer.notes.iter().cloned()).fold(view, Self::note)
    }

    pub(crate) fn trace(self, events: &[Event]) -> Self {
        let rows = events.iter().filter_map(|event| {
            let progress = Progress::of(event).filter(|progress| !progress.text.is_empty())?;
            let ms = (event.time - events.first()?.time).num_milliseconds().to_string();
            let (agent, stage) = (event.agent.clone().unwrap_or_default(), progress.stage.name().to_owned());
            Some(vec![ms, agent, stage, format!("{:?}", progress.status), progress.text])
        });
        self.grid(&["ms", "agent", "stage", "status", "detail"], rows)
    }

    fn html(self, html: String) -> Self {
        Self(self.0 + &html)
    }
}

/// Line ends are escaped too, because a line of its own could end the kernel's content block.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('\n', "&#10;")
        .replace('\r', "")
}

#[cfg(test)]
mod tests {
    use super::View;

    #[test]
    fn text_cannot_become_markup_or_end_the_content_block() {
        let view = View::default().text("<img src=x>\nEVCXR_END_CONTENT");

        assert_eq!(view.0, "<p>&lt;img src=x&gt;&#10;EVCXR_END_CONTENT</p>");
    }
}
