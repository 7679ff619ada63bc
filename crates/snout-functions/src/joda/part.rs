//! The parts of a time on the clock, which is counted in milliseconds from the start of 1970.

use snout_data::{MILLIS_PER_DAY, date_of_day, day_number};

/// In the order in which parsing sets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Era,
    Century,
    Year,
    YearOfEra,
    WeekYear,
    Month,
    Week,
    DayOfYear,
    Day,
    /// From 1 for Monday.
    Weekday,
    /// 0 before noon, and 1 from then on.
    HalfDay,
    Hour,
    /// From 1 to 24.
    ClockHour,
    HourOfHalfDay,
    /// From 1 to 12.
    ClockHourOfHalfDay,
    Minute,
    Second,
    Millisecond,
}

const HOUR: i64 = 3_600_000;

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A time on the clock, with its date worked out.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// Counted from 1970-01-01.
    days: i64,
    pub(super) year: i64,
    pub(super) month: i64,
    pub(super) day: i64,
    pub(super) time: i64,
}

impl Clock {
    pub(super) fn at(local: i64) -> Clock {
        let days = local.div_euclid(MILLIS_PER_DAY);
        let (year, month, day) = date_of_day(days);
        Clock { days, year, month, day, time: local.rem_euclid(MILLIS_PER_DAY) }
    }

    pub(super) fn get(self, part: Part) -> i64 {
        let from_one = |value: i64, count: i64| if value == 0 { count } else { value };
        match part {
            Part::Era => (self.year > 0).into(),
            Part::Century => self.year.abs() / 100,
            Part::Year => self.year,
            Part::YearOfEra => {
                if self.year > 0 {
                    self.year
                } else {
                    1 - self.year
                }
            }
            Part::WeekYear => self.thursday().year,
            Part::Month => self.month,
            Part::Week => (self.thursday().get(Part::DayOfYear) + 6) / 7,
            Part::DayOfYear => self.days - day_number(self.year, 1, 1).unwrap_or_default() + 1,
            Part::Day => self.day,
            Part::Weekday => (self.days + 3).rem_euclid(7) + 1,
            Part::HalfDay => self.time / (12 * HOUR),
            Part::Hour => self.time / HOUR,
            Part::ClockHour => from_one(self.time / HOUR, 24),
            Part::HourOfHalfDay => self.time / HOUR % 12,
            Part::ClockHourOfHalfDay => from_one(self.time / HOUR % 12, 12),
            Part::Minute => self.time / 60_000 % 60,
            Part::Second => self.time / 1000 % 60,
            Part::Millisecond => self.time % 1000,
        }
    }

    /// A week belongs to the year of its Thursday.
    fn thursday(self) -> Clock {
        Clock::at((self.days + 4 - self.get(Part::Weekday)).saturating_mul(MILLIS_PER_DAY))
    }

    /// The same day and time in another month, or that month's last day if it is shorter.
    pub(super) fn in_month(self, year: i64, month: i64) -> Option<i64> {
        local((self.day.min(28)..=self.day).rev().find_map(|day| day_number(year, month, day))?, self.time)
    }
}

pub(super) fn local(days: i64, time: i64) -> Option<i64> {
    days.checked_mul(MILLIS_PER_DAY)?.checked_add(time)
}

fn first_monday(week_year: i64) -> Option<i64> {
    day_number(week_year, 1, 4).map(|day| day - (day + 3).rem_euclid(7))
}

impl Part {
    pub(crate) fn of(self, local: i64) -> i64 {
        Clock::at(local).get(self)
    }

    /// The words for the part's values, and the value of the first.
    pub(super) fn names(self) -> (&'static [&'static str], i64) {
        match self {
            Part::Era => (&["BC", "AD"], 0),
            Part::Month => (&MONTHS, 1),
            Part::Weekday => (&WEEKDAYS, 1),
            _ => (&["AM", "PM"], 0),
        }
    }

    /// The length of the part, if that is always the same.
    fn millis(self) -> Option<i64> {
        match self {
            Part::Week => Some(7 * MILLIS_PER_DAY),
            Part::DayOfYear | Part::Day | Part::Weekday => Some(MILLIS_PER_DAY),
            Part::HalfDay => Some(12 * HOUR),
            Part::Hour | Part::ClockHour | Part::HourOfHalfDay | Part::ClockHourOfHalfDay => Some(HOUR),
            Part::Minute => Some(60_000),
            Part::Second => Some(1000),
            Part::Millisecond => Some(1),
            _ => None,
        }
    }

    /// Changes this part and keeps the others. `None` if the value is out of range.
    pub(super) fn set(self, time: i64, value: i64) -> Option<i64> {
        let clock = Clock::at(time);
        let changed = match self {
            _ if clock.get(self) == value => time,
            Part::Era => clock.in_month(1 - clock.year, clock.month)?,
            Part::Century => clock.in_month(value * 100 + clock.year % 100, clock.month)?,
            Part::Year => clock.in_month(value, clock.month)?,
            Part::YearOfEra => clock.in_month(if clock.year > 0 { value } else { 1 - value }, clock.month)?,
            Part::Month => clock.in_month(clock.year, value)?,
            Part::WeekYear => {
                let monday = (first_monday(value)? + 7 * (clock.get(Part::Week) - 1)).min(first_monday(value + 1)? - 7);
                local(monday + clock.get(Part::Weekday) - 1, clock.time)?
            }
            Part::ClockHour => Part::Hour.set(time, value % 24)?,
            Part::ClockHourOfHalfDay => Part::HourOfHalfDay.set(time, value % 12)?,
            _ => time.checked_add((value - clock.get(self)).checked_mul(self.millis()?)?)?,
        };
        (self.of(changed) == value).then_some(changed)
    }

    /// The start of the year, month, hour or other part that a time is in.
    pub(super) fn floor(self, time: i64) -> Option<i64> {
        let clock = Clock::at(time);
        let first_day = match self {
            Part::Era => day_number(if clock.year > 0 { 1 } else { 0 }, 1, 1),
            Part::Century => day_number(clock.year / 100 * 100, 1, 1),
            Part::Year | Part::YearOfEra => day_number(clock.year, 1, 1),
            Part::WeekYear => first_monday(clock.get(self)),
            Part::Month => day_number(clock.year, clock.month, 1),
            Part::Week => Some(clock.days + 1 - clock.get(Part::Weekday)),
            _ => return time.checked_sub(time.rem_euclid(self.millis()?)),
        };
        local(first_day?, 0)
    }
}
