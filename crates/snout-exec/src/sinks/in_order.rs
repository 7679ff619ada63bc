//! Hands the results of parallel tasks to one consumer in the order of the tasks.
//!
//! This is what makes results the same for any number of threads. No thread is set aside for it: whichever finds the
//! next result ready does the consuming, while the others leave theirs and go on.

use std::collections::VecDeque;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::fault::Result;

pub(crate) trait Consumer: Send {
    type Item: Send;

    fn consume(&mut self, item: Self::Item) -> Result<()>;
}

/// Each task has a turn, and must end or abandon it.
pub(crate) trait Turns {
    fn end(&self, turn: usize) -> Result<()>;

    /// No later turn is consumed, and no thread waits for one.
    fn abandon(&self, turn: usize);
}

pub(crate) struct InOrder<C: Consumer> {
    queue: Mutex<Queue<C::Item>>,
    room: Condvar,
    consumer: Mutex<C>,
    most_waiting: usize,
}

struct Queue<T> {
    /// From `first` on: each turn's items, and whether it has ended.
    turns: VecDeque<(VecDeque<T>, bool)>,
    first: usize,
    waiting: usize,
    consuming: bool,
    abandoned: usize,
}

impl<C: Consumer> InOrder<C> {
    pub(crate) fn new(consumer: C, threads: usize) -> InOrder<C> {
        let queue = Queue { turns: VecDeque::new(), first: 0, waiting: 0, consuming: false, abandoned: usize::MAX };
        InOrder { queue: queue.into(), room: Condvar::new(), consumer: consumer.into(), most_waiting: 8 + 2 * threads }
    }

    pub(crate) fn push(&self, turn: usize, item: C::Item) -> Result<()> {
        let mut queue = self.queue.lock();
        self.room.wait_while(&mut queue, |queue| {
            turn < queue.abandoned && queue.waiting >= self.most_waiting && (turn > queue.first || queue.consuming)
        });
        if turn >= queue.abandoned {
            return Ok(());
        }
        queue.turn(turn).0.push_back(item);
        queue.waiting += 1;
        self.drain(queue)
    }

    pub(crate) fn consumer(&mut self) -> &mut C {
        self.consumer.get_mut()
    }

    pub(crate) fn into_consumer(self) -> C {
        self.consumer.into_inner()
    }

    fn drain(&self, mut queue: MutexGuard<'_, Queue<C::Item>>) -> Result<()> {
        if std::mem::replace(&mut queue.consuming, true) {
            return Ok(());
        }
        let mut result = Ok(());
        while let Some(item) = queue.pop() {
            self.room.notify_all();
            result = MutexGuard::unlocked(&mut queue, || self.consumer.lock().consume(item));
            if result.is_err() {
                queue.abandoned = 0;
                break;
            }
        }
        queue.consuming = false;
        self.room.notify_all();
        result
    }
}

impl<C: Consumer> Turns for InOrder<C> {
    fn end(&self, turn: usize) -> Result<()> {
        let mut queue = self.queue.lock();
        if turn >= queue.abandoned {
            return Ok(());
        }
        queue.turn(turn).1 = true;
        self.drain(queue)
    }

    fn abandon(&self, turn: usize) {
        let mut queue = self.queue.lock();
        queue.abandoned = queue.abandoned.min(turn);
        self.room.notify_all();
    }
}

impl<T> Queue<T> {
    fn turn(&mut self, turn: usize) -> &mut (VecDeque<T>, bool) {
        let index = turn - self.first;
        if index >= self.turns.len() {
            self.turns.resize_with(index + 1, Default::default);
        }
        &mut self.turns[index]
    }

    fn pop(&mut self) -> Option<T> {
        loop {
            let (items, ended) = self.turns.front_mut()?;
            if let Some(item) = items.pop_front() {
                self.waiting -= 1;
                return Some(item);
            }
            if !*ended {
                return None;
            }
            self.turns.pop_front();
            self.first += 1;
        }
    }
}
