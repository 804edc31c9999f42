//! A lending library: the capstone's second domain.

use std::sync::{Arc, Mutex};

use super::lock;

#[derive(Debug, Clone, PartialEq)]
pub struct Book {
    pub title: String,
    /// The copies on the shelf now.
    pub copies: i32,
}

/// The library's stock. Clones share it.
#[derive(Clone)]
pub struct Shelf(Arc<Mutex<Vec<Book>>>);

impl Shelf {
    pub fn new(books: &[(&str, i32)]) -> Self {
        let books = books.iter().map(|&(title, copies)| Book { title: title.to_owned(), copies });
        Self(Arc::new(Mutex::new(books.collect())))
    }

    pub fn books(&self) -> Vec<Book> {
        lock(&self.0).clone()
    }

    /// Takes away one copy of the book with exactly this title, whether or not there is one to take.
    pub fn take_copy(&self, title: &str) {
        lock(&self.0).iter_mut().filter(|book| book.title == title).for_each(|book| book.copies -= 1);
    }
}
