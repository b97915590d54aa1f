//! Dates. The time zone is always UTC.

use super::context::member;
use super::errno::EOVERFLOW;
use super::{Context, MAX_TEXT_BYTES, Outcome, Row, Table, done, signed, text_limit};
use crate::fault::Fault;

pub(super) const TABLES: &[Table] = &[Table::new("time.h", ROWS)];

const ROWS: &[Row] = &[
    ("struct tm *gmtime(const time_t *)", gmtime),
    ("struct tm *localtime(const time_t *)", gmtime),
    ("struct tm *gmtime_r(const time_t *, struct tm *)", |c| break_down(c, c.arg(1)?)),
    ("struct tm *localtime_r(const time_t *, struct tm *)", |c| break_down(c, c.arg(1)?)),
    ("time_t mktime(struct tm *)", mktime),
    ("time_t timegm(struct tm *)", mktime),
    ("size_t strftime(char *, size_t, const char *, const struct tm *)", strftime),
    ("char *asctime(const struct tm *)", |c| plain_text(c, Date::read(c, c.arg(0)?, Date::MEMBERS)?)),
    ("char *ctime(const time_t *)", |c| plain_text(c, Date::at(c.get64(c.arg(0)?)? as i64))),
    ("void tzset(void)", |_| done(0)),
];

const DAY: i64 = 86400;
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The members of `struct tm`, but with the year in full.
#[derive(Clone, Copy)]
struct Date {
    second: i64,
    minute: i64,
    hour: i64,
    day: i64,
    month: i64,
    year: i64,
    weekday: i64,
    day_of_year: i64,
}

/// Days from 1 January 1970 to the first of a month. Months count from 0 and may be out of range.
fn days_before(year: i64, month: i64) -> i64 {
    // With years that start in March, the leap day comes last.
    let (year, month) = (year + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

impl Date {
    const MEMBERS: usize = 8;
    /// The members that `mktime` reads.
    const INPUT_MEMBERS: usize = 6;

    fn at(time: i64) -> Date {
        let (days, seconds) = (time.div_euclid(DAY), time.rem_euclid(DAY));
        let mut year = 1971 + (days * 400).div_euclid(146_097);
        while days_before(year, 0) > days {
            year -= 1;
        }
        let month = (0..12).rfind(|&month| days_before(year, month) <= days).unwrap_or(0);
        Date {
            second: seconds % 60,
            minute: seconds / 60 % 60,
            hour: seconds / 3600,
            day: days - days_before(year, month) + 1,
            month,
            year,
            weekday: (days + 4).rem_euclid(7),
            day_of_year: days - days_before(year, 0),
        }
    }

    fn time(&self) -> i64 {
        (days_before(self.year, self.month) + self.day - 1) * DAY
            + self.hour * 3600
            + self.minute * 60
            + self.second
    }

    /// Programs fill in only the members that they need, so those never set count as zero.
    fn read(c: &Context, address: u64, count: usize) -> Result<Date, Fault> {
        let mut members = [0; Date::MEMBERS];
        for (index, value) in (0..).zip(&mut members[..count]) {
            *value = (c.memory().load(member(address, 4 * index), 4)?.value as i32).into();
        }
        let [second, minute, hour, day, month, year, weekday, day_of_year] = members;
        Ok(Date { second, minute, hour, day, month, year: year + 1900, weekday, day_of_year })
    }

    /// Returns false, with `errno` set, if the year does not fit.
    fn write(&self, c: &mut Context, address: u64) -> Result<bool, Fault> {
        let Date { second, minute, hour, day, month, year, weekday, day_of_year } = *self;
        if i32::try_from(year - 1900).is_err() {
            c.call.set_errno(EOVERFLOW);
            return Ok(false);
        }
        let members = [second, minute, hour, day, month, year - 1900, weekday, day_of_year, 0, 0, 0, 0];
        let mut bytes: Vec<u8> = members.iter().flat_map(|&value| (value as i32).to_le_bytes()).collect();
        bytes.extend(c.static_string("UTC")?.to_le_bytes());
        c.memory_mut().write(address, &bytes).and(Ok(true))
    }

    fn format(&self, mut template: &[u8], text: &mut Vec<u8>) -> Result<(), Fault> {
        while let Some(&byte) = template.split_off_first() {
            match if byte == b'%' { template.split_off_first() } else { None } {
                Some(&letter) => self.convert(letter, text)?,
                None => text.push(byte),
            }
            if text.len() as u64 > MAX_TEXT_BYTES {
                return Err(text_limit());
            }
        }
        Ok(())
    }

    fn convert(&self, letter: u8, text: &mut Vec<u8>) -> Result<(), Fault> {
        let name = |names: &[&str], index: i64, most: usize| {
            let name = usize::try_from(index).ok().and_then(|index| names.get(index)).unwrap_or(&"?");
            name[..most.min(name.len())].to_string()
        };
        let two_digits = |value: i64| format!("{value:02}");
        let part = match letter {
            b'a' => name(&WEEKDAYS, self.weekday, 3),
            b'A' => name(&WEEKDAYS, self.weekday, usize::MAX),
            b'b' | b'h' => name(&MONTHS, self.month, 3),
            b'B' => name(&MONTHS, self.month, usize::MAX),
            b'C' => two_digits(self.year.div_euclid(100)),
            b'd' => two_digits(self.day),
            b'e' => format!("{:2}", self.day),
            b'H' => two_digits(self.hour),
            b'I' => two_digits((self.hour + 11) % 12 + 1),
            b'j' => format!("{:03}", self.day_of_year + 1),
            b'm' => two_digits(self.month + 1),
            b'M' => two_digits(self.minute),
            b'p' => if self.hour < 12 { "AM" } else { "PM" }.into(),
            b's' => self.time().to_string(),
            b'S' => two_digits(self.second),
            b'u' => ((self.weekday + 6) % 7 + 1).to_string(),
            b'w' => self.weekday.to_string(),
            b'y' => two_digits(self.year.rem_euclid(100)),
            b'Y' => self.year.to_string(),
            b'z' => "+0000".into(),
            b'Z' => "UTC".into(),
            b'n' => "\n".into(),
            b't' => "\t".into(),
            b'%' => "%".into(),
            b'c' => return self.format(b"%a %b %e %T %Y", text),
            b'D' | b'x' => return self.format(b"%m/%d/%y", text),
            b'F' => return self.format(b"%Y-%m-%d", text),
            b'r' => return self.format(b"%I:%M:%S %p", text),
            b'R' => return self.format(b"%H:%M", text),
            b'T' | b'X' => return self.format(b"%H:%M:%S", text),
            _ => return Err(Fault::unmodelled(format_args!("%{} in strftime", letter.escape_ascii()))),
        };
        text.extend(part.bytes());
        Ok(())
    }
}

fn break_down(c: &mut Context, result: u64) -> Outcome {
    let date = Date::at(c.get64(c.arg(0)?)? as i64);
    done(if date.write(c, result)? { result } else { 0 })
}

fn gmtime(c: &mut Context) -> Outcome {
    let result = c.static_buffer("the result of gmtime or localtime", 56)?;
    break_down(c, result)
}

fn mktime(c: &mut Context) -> Outcome {
    let address = c.arg(0)?;
    let time = Date::read(c, address, Date::INPUT_MEMBERS)?.time();
    signed(if Date::at(time).write(c, address)? { time } else { -1 })
}

fn strftime(c: &mut Context) -> Outcome {
    let [buffer, size, _, date] = c.args()?;
    let mut text = Vec::new();
    Date::read(c, date, Date::MEMBERS)?.format(&c.string(2)?, &mut text)?;
    if text.len() as u64 >= size {
        done(0)
    } else {
        c.write_string(buffer, &text).and(done(text.len() as u64))
    }
}

fn plain_text(c: &mut Context, date: Date) -> Outcome {
    let (buffer, mut text) = (c.static_buffer("the result of asctime or ctime", 128)?, Vec::new());
    date.format(b"%c\n", &mut text)?;
    c.write_string(buffer, &text).and(done(buffer))
}
