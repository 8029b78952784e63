//! The library reads no calendar, so the program dates the records.

use crate::record::Record;

pub fn dated(mut record: Record) -> Record {
    record.set_tag("Date", &jiff::Timestamp::now().strftime("%Y.%m.%d").to_string());
    record
}
