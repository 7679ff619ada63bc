//! The results of Java's own common methods, for `INVOKE` and `InvokerGenerator`.

use snout_data::Type;

/// Methods that return the same type in each of [`CLASSES`] that has them.
const RESULTS: &[(Type, &str)] = &[
    (
        Type::Chararray,
        "toString toHexString toOctalString toBinaryString toUnsignedString concat substring trim toLowerCase \
         toUpperCase replace replaceAll replaceFirst intern encode getProperty getenv",
    ),
    (
        Type::Int,
        "parseInt parseUnsignedInt intValue hashCode compare compareTo compareToIgnoreCase length indexOf lastIndexOf \
         codePointAt codePointCount bitCount numberOfLeadingZeros numberOfTrailingZeros floatToIntBits toIntExact",
    ),
    (Type::Long, "parseLong parseUnsignedLong longValue doubleToLongBits currentTimeMillis nanoTime"),
    (Type::Float, "parseFloat floatValue intBitsToFloat"),
    (
        Type::Double,
        "parseDouble doubleValue longBitsToDouble pow sqrt cbrt exp expm1 log log10 log1p sin cos tan asin acos atan \
         atan2 sinh cosh tanh hypot floor ceil rint random toDegrees toRadians",
    ),
    (
        Type::Boolean,
        "parseBoolean booleanValue isNaN isInfinite isFinite isEmpty startsWith endsWith matches contains equals \
         equalsIgnoreCase",
    ),
];

/// Each class, and the type of its instances.
const CLASSES: &[(&str, Option<Type>)] = &[
    ("String", Some(Type::Chararray)),
    ("Integer", Some(Type::Int)),
    ("Long", Some(Type::Long)),
    ("Float", Some(Type::Float)),
    ("Double", Some(Type::Double)),
    ("Boolean", Some(Type::Boolean)),
    ("Math", None),
    ("StrictMath", None),
    ("System", None),
    ("java.net.URLEncoder", None),
    ("java.net.URLDecoder", None),
];

/// The type that a method returns, if it is listed here. Without a class, the method belongs to the first argument.
pub fn platform_result(class: Option<&str>, method: &str, first_argument: Option<&Type>) -> Option<Type> {
    let (name, instance) = match class {
        Some(class) => CLASSES.iter().find(|(name, _)| *name == class.strip_prefix("java.lang.").unwrap_or(class))?,
        None => CLASSES.iter().find(|(_, instance)| instance.is_some() && instance.as_ref() == first_argument)?,
    };
    match (method, instance) {
        ("decode", None) => Some(Type::Chararray),
        ("valueOf" | "decode" | "max" | "min" | "sum" | "reverse", Some(own)) => Some(own.clone()),
        ("abs" | "max" | "min" | "signum" | "floorMod" | "floorDiv", None) if name.ends_with("Math") => {
            first_argument.filter(|ty| ty.is_number()).cloned()
        }
        ("round", None) => match first_argument? {
            Type::Float => Some(Type::Int),
            Type::Double => Some(Type::Long),
            _ => None,
        },
        _ => fixed_result(method),
    }
}

fn fixed_result(method: &str) -> Option<Type> {
    for (result, methods) in RESULTS {
        if methods.split(' ').any(|known| known == method) {
            return Some(result.clone());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use snout_data::Type;

    use super::platform_result;

    #[test]
    fn results_follow_the_class_and_the_argument() {
        assert_eq!(platform_result(Some("java.lang.Long"), "valueOf", Some(&Type::Chararray)), Some(Type::Long));
        assert_eq!(platform_result(Some("Math"), "abs", Some(&Type::Float)), Some(Type::Float));
        assert_eq!(platform_result(Some("Math"), "round", Some(&Type::Double)), Some(Type::Long));
        assert_eq!(platform_result(None, "length", Some(&Type::Chararray)), Some(Type::Int));
        assert_eq!(platform_result(Some("acme.Text"), "length", None), None);
        assert_eq!(platform_result(None, "length", Some(&Type::Bytearray)), None);
    }
}
