//! Python expressions. The printer adds the parentheses that precedence needs.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Py {
    /// An identifier, or `None`, `True` or `False`. Make one from a user's name with [`identifier`](super::identifier).
    Name(String),
    /// A number as Python spells it.
    Number(String),
    Str(String),
    /// An f-string.
    Format(Vec<Piece>),
    Attribute(Box<Py>, String),
    Call(Box<Py>, Vec<Py>),
    /// `name=value`, among the arguments of a call.
    Keyword(String, Box<Py>),
    Index(Box<Py>, Box<Py>),
    Binary(Box<Py>, BinaryOperator, Box<Py>),
    Unary(UnaryOperator, Box<Py>),
    List(Vec<Py>),
    Tuple(Vec<Py>),
    Dict(Vec<(Py, Py)>),
    Lambda(Vec<String>, Box<Py>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    Text(String),
    Variable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOperator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Python's `or`.
    OrElse,
    /// `|`
    Or,
    /// `&`
    And,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOperator {
    Negate,
    /// `~`
    Not,
}

/// `F.name(arguments)`, a call of one of Spark's functions.
pub(crate) fn f(name: &str, arguments: impl IntoIterator<Item = Py>) -> Py {
    Py::name("F").method(name, arguments)
}

/// `pig.name(arguments)`, a call of the helper package.
pub(crate) fn pig(name: &str, arguments: impl IntoIterator<Item = Py>) -> Py {
    Py::name("pig").method(name, arguments)
}

/// `F.col("name")`. The names that the translator gives to columns need no backticks.
pub(crate) fn col(name: &str) -> Py {
    f("col", [Py::str(name)])
}

/// `F.lit(value)`.
pub(crate) fn lit(value: Py) -> Py {
    f("lit", [value])
}

impl Py {
    pub(crate) fn name(name: impl Into<String>) -> Py {
        Py::Name(name.into())
    }

    pub(crate) fn str(text: impl Into<String>) -> Py {
        Py::Str(text.into())
    }

    /// An f-string, or else the plain string or variable that says the same.
    pub(crate) fn format(pieces: Vec<Piece>) -> Py {
        let mut joined: Vec<Piece> = Vec::new();
        for piece in pieces {
            match (joined.last_mut(), piece) {
                (_, Piece::Text(text)) if text.is_empty() => {}
                (Some(Piece::Text(earlier)), Piece::Text(text)) => *earlier += &text,
                (_, piece) => joined.push(piece),
            }
        }
        match &joined[..] {
            [] => Py::str(""),
            [Piece::Text(text)] => Py::str(text),
            [Piece::Variable(name)] => Py::name(name),
            _ => Py::Format(joined),
        }
    }

    pub(crate) fn none() -> Py {
        Py::name("None")
    }

    pub(crate) fn bool(value: bool) -> Py {
        Py::name(if value { "True" } else { "False" })
    }

    pub(crate) fn int(value: impl std::fmt::Display) -> Py {
        Py::Number(value.to_string())
    }

    pub(crate) fn float(value: f64) -> Py {
        if value.is_finite() {
            return Py::Number(format!("{value:?}"));
        }
        Py::name("float").call([Py::str(value.to_string().to_lowercase())])
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Py>) -> Py {
        Py::List(items.into_iter().collect())
    }

    pub(crate) fn keyword(name: impl Into<String>, value: Py) -> Py {
        Py::Keyword(name.into(), Box::new(value))
    }

    pub(crate) fn lambda(parameters: &[&str], body: Py) -> Py {
        Py::Lambda(parameters.iter().map(|name| (*name).to_owned()).collect(), Box::new(body))
    }

    pub(crate) fn attribute(self, name: &str) -> Py {
        Py::Attribute(Box::new(self), name.to_owned())
    }

    pub(crate) fn call(self, arguments: impl IntoIterator<Item = Py>) -> Py {
        Py::Call(Box::new(self), arguments.into_iter().collect())
    }

    pub(crate) fn method(self, name: &str, arguments: impl IntoIterator<Item = Py>) -> Py {
        self.attribute(name).call(arguments)
    }

    pub(crate) fn index(self, index: Py) -> Py {
        Py::Index(Box::new(self), Box::new(index))
    }

    pub(crate) fn binary(self, operator: BinaryOperator, right: Py) -> Py {
        Py::Binary(Box::new(self), operator, Box::new(right))
    }

    pub(crate) fn unary(self, operator: UnaryOperator) -> Py {
        Py::Unary(operator, Box::new(self))
    }

    /// The arguments, if this is a call of `F.name`.
    pub(crate) fn arguments_of_f(&self, name: &str) -> Option<&[Py]> {
        let Py::Call(function, arguments) = self else { return None };
        let Py::Attribute(module, called) = &**function else { return None };
        (called == name && matches!(&**module, Py::Name(module) if module == "F")).then_some(arguments)
    }

    pub(crate) fn has_call_of_f(&self, name: &str) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= part.arguments_of_f(name).is_some());
        found
    }

    /// The receiver and the arguments, if this is a call of the method.
    pub(crate) fn receiver_of(&self, method: &str) -> Option<(&Py, &[Py])> {
        let Py::Call(function, arguments) = self else { return None };
        let Py::Attribute(receiver, called) = &**function else { return None };
        (called == method).then_some((receiver, arguments))
    }

    /// The Python value of `F.lit(value)`, which may be cast. Any other column is given back as the error.
    pub(crate) fn or_value_of_any_type(self) -> Result<Py, Py> {
        match self.receiver_of("cast").map_or(&self, |(constant, _)| constant).arguments_of_f("lit") {
            Some([value]) => Ok(value.clone()),
            _ => Err(self),
        }
    }

    /// The name, if this is `F.col("name")`.
    pub(crate) fn column_name(&self) -> Option<&str> {
        match self.arguments_of_f("col")? {
            [Py::Str(name)] => Some(name),
            _ => None,
        }
    }

    /// A name for a column of this value: that in `F.col("name")`, `rows["name"]` or `F.coalesce("name", 0)`.
    pub(crate) fn own_name(&self) -> Option<&str> {
        let first = self.arguments_of_f("col").or(self.arguments_of_f("coalesce")).and_then(<[Py]>::first);
        match (self, first) {
            (Py::Index(rows, name), _) if let (Py::Name(_), Py::Str(name)) = (&**rows, &**name) => Some(name),
            (_, Some(Py::Str(name))) => Some(name),
            _ => None,
        }
    }

    /// Shortens `F.col("name")` to `"name"`, for a place where Spark takes a string as a column's name.
    pub(crate) fn or_name(self) -> Py {
        match self.column_name() {
            Some(name) => Py::str(name),
            None => self,
        }
    }

    /// Shortens `F.lit(value)` to `value`, for a place where Spark takes a Python value as a constant.
    pub(crate) fn or_value(self) -> Py {
        match self.arguments_of_f("lit") {
            Some([value]) => value.clone(),
            _ => self,
        }
    }

    /// The expressions directly inside this one.
    pub(crate) fn parts_mut(&mut self) -> Vec<&mut Py> {
        match self {
            Py::Name(_) | Py::Number(_) | Py::Str(_) | Py::Format(_) => Vec::new(),
            Py::Attribute(only, _) | Py::Keyword(_, only) | Py::Unary(_, only) | Py::Lambda(_, only) => vec![only],
            Py::Call(function, arguments) => [&mut **function].into_iter().chain(arguments).collect(),
            Py::Index(left, right) | Py::Binary(left, _, right) => vec![left, right],
            Py::List(items) | Py::Tuple(items) => items.iter_mut().collect(),
            Py::Dict(entries) => entries.iter_mut().flat_map(|(key, value)| [key, value]).collect(),
        }
    }

    /// Calls `visit` on this expression, and then on everything inside it.
    pub(crate) fn walk(&self, visit: &mut dyn FnMut(&Py)) {
        visit(self);
        match self {
            Py::Name(_) | Py::Number(_) | Py::Str(_) | Py::Format(_) => {}
            Py::Attribute(only, _) | Py::Keyword(_, only) | Py::Unary(_, only) | Py::Lambda(_, only) => {
                only.walk(visit);
            }
            Py::Call(function, arguments) => {
                function.walk(visit);
                arguments.iter().for_each(|argument| argument.walk(visit));
            }
            Py::Index(left, right) | Py::Binary(left, _, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            Py::List(items) | Py::Tuple(items) => items.iter().for_each(|item| item.walk(visit)),
            Py::Dict(entries) => {
                for (key, value) in entries {
                    key.walk(visit);
                    value.walk(visit);
                }
            }
        }
    }

    /// Calls `visit` with each variable that the expression mentions.
    pub(crate) fn each_variable(&self, visit: &mut dyn FnMut(&str)) {
        self.walk(&mut |part| match part {
            Py::Name(name) => visit(name),
            Py::Format(pieces) => {
                for piece in pieces {
                    if let Piece::Variable(name) = piece {
                        visit(name);
                    }
                }
            }
            _ => {}
        });
    }
}
