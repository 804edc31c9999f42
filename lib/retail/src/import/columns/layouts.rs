//! Exports whose headings would mislead if they were read one by one.

use super::headings;
use crate::import::Field::{self, Amount, Customer, Date, Order, Price, Product};
use crate::import::grid::Grid;

pub(super) struct Layout {
    pub name: &'static str,
    /// Headings that together only this export has.
    signs: &'static [&'static str],
    /// An empty heading leaves the field out. Fields that are not listed are found as usual.
    pub fields: &'static [(Field, &'static str)],
}

const LAYOUTS: &[Layout] = &[
    // "Name" is the order, and "Total" and "Subtotal" belong to the whole order.
    Layout {
        name: "Shopify orders export",
        signs: &["Name", "Lineitem quantity", "Lineitem price"],
        fields: &[
            (Order, "Name"),
            (Date, "Created at"),
            (Price, "Lineitem price"),
            (Amount, ""),
            (Customer, "Email"),
        ],
    },
    // "item-price" is the total of the line.
    Layout {
        name: "Amazon orders report",
        signs: &["purchase-date", "item-price", "sku"],
        fields: &[(Amount, "item-price"), (Price, "")],
    },
    Layout {
        name: "Square item details",
        signs: &["Gross Sales", "Discounts", "Net Sales", "Transaction ID"],
        fields: &[(Amount, "Net Sales"), (Price, "")],
    },
    // "Item Cost" is what the customer paid for one unit, and "Item #" only numbers the lines.
    Layout {
        name: "WooCommerce orders export",
        signs: &["Item Cost", "Item Name", "Order Status"],
        fields: &[(Price, "Item Cost"), (Product, "SKU")],
    },
    // One row is one unit, and "order_item_id" numbers the rows of an order.
    Layout {
        name: "Olist order items",
        signs: &["order_item_id", "price", "freight_value"],
        fields: &[(Price, "price"), (Amount, "")],
    },
];

pub(super) fn recognise(grid: &Grid) -> Option<&'static Layout> {
    LAYOUTS.iter().find(|layout| {
        layout.signs.iter().all(|sign| grid.headings().any(|found| headings::same(sign, found)))
    })
}
