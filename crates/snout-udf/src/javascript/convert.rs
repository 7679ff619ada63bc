//! The conversions of Pig's JsFunction: a tuple is an object keyed by field name, and a bag is an array of them.

use jiff::tz::TimeZone;
use rquickjs::convert::Coerced;
use rquickjs::{Array, Ctx, Exception, Function, IntoJs, Object, Result, Value as Js};
use snout_data::{BagBuilder, Field, Name, Type, Value, cast_bytes};

pub(super) struct Converter<'a, 'js> {
    pub(super) ctx: &'a Ctx<'js>,
    /// What the prelude returned.
    pub(super) makers: &'a Object<'js>,
    /// Whether numbers carry their Pig type.
    pub(super) tags_numbers: bool,
    pub(super) zone: &'a TimeZone,
}

/// The number that JavaScript sees.
pub(super) fn as_number(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => Some(f64::from(*number)),
        Value::Long(number) => Some(*number as f64),
        Value::Float(number) => Some(f64::from(*number)),
        Value::Double(number) => Some(*number),
        Value::BigInteger(_) | Value::BigDecimal(_) => value.to_string().parse().ok(),
        _ => None,
    }
}

fn percent_encoded(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("%{byte:02x}")).collect()
}

/// The property under which an object holds a field.
fn property_name(field: &Field) -> &str {
    field.name().map_or("", Name::as_str)
}

impl<'js> Converter<'_, 'js> {
    pub(super) fn to_js(&self, value: &Value, ty: Option<&Type>) -> Result<Js<'js>> {
        let ctx = self.ctx.clone();
        let maker = |name: &str| self.makers.get::<_, Function<'js>>(name);
        match value {
            Value::Null => Ok(Js::new_null(ctx)),
            Value::Boolean(truth) => Ok(Js::new_bool(ctx, *truth)),
            Value::Chararray(text) => (&**text).into_js(&ctx),
            Value::Bytearray(bytes) => {
                let escaped = if str::from_utf8(bytes).is_ok() { None } else { Some(percent_encoded(bytes)) };
                maker("bytearray")?.call((&*String::from_utf8_lossy(bytes), escaped))
            }
            Value::DateTime(_) => maker("datetime")?.call((value.to_string(),)),
            Value::Tuple(cells) => self.row_to_js(cells, ty),
            Value::Bag(bag) => {
                let array = Array::new(ctx)?;
                for (index, row) in bag.rows().enumerate() {
                    array.set(index, self.row_to_js(row, ty)?)?;
                }
                Ok(array.into_value())
            }
            Value::Map(map) => {
                let object = Object::new(ctx)?;
                for (key, value) in map.in_java_order() {
                    object.set(&**key, self.to_js(value, None)?)?;
                }
                Ok(object.into_value())
            }
            Value::Double(number) => Ok(Js::new_float(ctx, *number)),
            _ if self.tags_numbers => maker("number")?.call((as_number(value), value.type_name(), value.to_string())),
            _ => Ok(Js::new_number(ctx, as_number(value).unwrap_or(f64::NAN))),
        }
    }

    fn row_to_js(&self, cells: &[Value], ty: Option<&Type>) -> Result<Js<'js>> {
        let object = Object::new(self.ctx.clone())?;
        let fields: &[Field] = ty.and_then(Type::fields).map_or(&[], |fields| fields);
        let width = if fields.is_empty() { cells.len() } else { fields.len() };
        for index in 0..width {
            let field = fields.get(index);
            let value = self.to_js(cells.get(index).unwrap_or(&Value::Null), field.map(|field| &field.ty))?;
            match field.and_then(Field::name) {
                Some(name) => object.set(name.as_str(), value)?,
                None => object.set(index as u32, value)?,
            }
        }
        Ok(object.into_value())
    }

    /// Unless the result is a tuple, an object is taken for the row that holds it under its declared name.
    pub(super) fn result(&self, returned: Js<'js>, field: &Field) -> Result<Value> {
        match returned.as_object() {
            Some(row) if !matches!(field.ty, Type::Tuple(_)) && !returned.is_array() && self.tagged(row)?.is_none() => {
                self.to_pig(row.get(property_name(field))?, &field.ty)
            }
            _ => self.to_pig(returned, &field.ty),
        }
    }

    fn to_pig(&self, value: Js<'js>, ty: &Type) -> Result<Value> {
        if value.is_null() || value.is_undefined() {
            return Ok(Value::Null);
        }
        match (ty, value.as_object()) {
            (Type::Tuple(_), Some(object)) => Ok(Value::Tuple(self.row_to_pig(object, ty)?.into())),
            (Type::Bag(_), Some(_)) if value.is_array() => {
                let mut bag = BagBuilder::default();
                for item in Array::from_value(value)?.iter::<Js<'js>>() {
                    let item = item?;
                    let Some(object) = item.as_object() else {
                        return Err(self.mismatch(&item, "an object for each tuple of a bag"));
                    };
                    bag.push(self.row_to_pig(object, ty)?);
                }
                Ok(Value::Bag(bag.finish()))
            }
            (Type::Map(_), Some(object)) => {
                let mut entries = Vec::new();
                for property in object.props::<String, Js<'js>>() {
                    let (key, value) = property?;
                    entries.push((key.into(), self.to_pig(value, &Type::Bytearray)?));
                }
                Ok(Value::Map(entries.into_iter().collect()))
            }
            (Type::Bag(_), _) => Err(self.mismatch(&value, "an array for a bag")),
            (Type::Tuple(_) | Type::Map(_), _) => {
                Err(self.mismatch(&value, &format!("an object for a {}", ty.keyword())))
            }
            _ => self.scalar(&value),
        }
    }

    fn row_to_pig(&self, object: &Object<'js>, ty: &Type) -> Result<Vec<Value>> {
        let Some(fields) = ty.fields() else {
            return Err(Exception::throw_type(self.ctx, "its outputSchema must name a tuple's fields"));
        };
        fields.iter().map(|field| self.to_pig(object.get(property_name(field))?, &field.ty)).collect()
    }

    /// As in Pig's JsFunction, a scalar is not converted to the declared type.
    fn scalar(&self, value: &Js<'js>) -> Result<Value> {
        if let Some(text) = value.as_string() {
            return Ok(Value::Chararray(text.to_string_lossy()?.into()));
        }
        if let Some(number) = value.as_number() {
            return Ok(Value::Double(number));
        }
        if let Some(truth) = value.as_bool() {
            return Ok(Value::Boolean(truth));
        }
        if let Some(object) = value.as_object()
            && let Some(tagged) = self.tagged(object)?
        {
            return Ok(tagged);
        }
        Err(self.mismatch(value, "a number, a string or a boolean"))
    }

    /// The value that one of the prelude's objects stands for.
    fn tagged(&self, object: &Object<'js>) -> Result<Option<Value>> {
        let Some(keyword) = object.get::<_, Option<String>>("pigType")? else { return Ok(None) };
        if keyword == "bytearray" && object.get::<_, Option<String>>("pigBytes")?.is_some() {
            let bytes: Vec<i8> =
                object.get::<_, Function<'js>>("get")?.call((rquickjs::function::This(object.clone()),))?;
            return Ok(Some(Value::Bytearray(bytes.into_iter().map(i8::cast_unsigned).collect::<Vec<_>>()[..].into())));
        }
        let text: String = object.get("pigText")?;
        Ok(match Type::SIMPLE.into_iter().find(|ty| ty.keyword() == keyword) {
            Some(Type::Bytearray) => Some(Value::Bytearray(text.as_bytes().into())),
            Some(ty) => cast_bytes(text.as_bytes(), &ty, self.zone).ok(),
            None => None,
        })
    }

    fn mismatch(&self, value: &Js<'js>, wanted: &str) -> rquickjs::Error {
        let shown =
            value.get::<Coerced<String>>().map(|text| text.0.chars().take(80).collect::<String>()).unwrap_or_default();
        Exception::throw_type(self.ctx, &format!("Pig needs {wanted}, but got the {} `{shown}`", value.type_name()))
    }
}
