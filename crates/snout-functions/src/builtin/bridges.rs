//! Functions that call other Java code. snout checks calls of them, but only Java can run them.

use crate::Role;
use crate::catalogue::Family;
use crate::declare::builtin;

macro_rules! invoker {
    ($name:ident, $signature:literal, $java_type:literal) => {
        builtin!($name, $signature).role(Role::InvokeFor).options(0, 3).doc(concat!(
            "Calls a Java method that returns `",
            $java_type,
            "`. A DEFINE gives the method's full name, ",
            "its parameter types between spaces, and `'false'` if the method is not static."
        ))
    };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Calling Java and Hive", functions: &[
    invoker!(InvokeForInt, "(argument: any, ...) -> int", "int"),
    invoker!(InvokeForLong, "(argument: any, ...) -> long", "long"),
    invoker!(InvokeForFloat, "(argument: any, ...) -> float", "float"),
    invoker!(InvokeForDouble, "(argument: any, ...) -> double", "double"),
    invoker!(InvokeForString, "(argument: any, ...) -> chararray", "String"),
    builtin!(InvokerGenerator, "(argument: any, ...) -> any")
        .role(Role::InvokerGenerator)
        .doc("Calls a Java method. A DEFINE gives the class, the method, and its parameter types between commas.")
        .options(3, 3).result(|call| call.unseen()),
    builtin!(FunctionWrapperEvalFunc, "(argument: any) -> any")
        .doc("Calls a class that implements Guava's or Pig's `Function` interface. A DEFINE names the class.")
        .options(1, 1).result(|call| call.unseen()),
    builtin!(HiveUDF, "(argument: any, ...) -> any")
        .doc("Calls one of Hive's row functions. A DEFINE gives its name or class, and perhaps its constant \
              arguments.")
        .options(1, 2).result(|call| call.unseen()),
    builtin!(HiveUDAF, "(rows: bag) -> any")
        .doc("Calls one of Hive's aggregates. It is defined as `HiveUDF` is.")
        .options(1, 2).result(|call| call.unseen()),
    builtin!(HiveUDTF, "(argument: any, ...) -> bag")
        .doc("Calls one of Hive's table functions, such as `explode`. It is defined as `HiveUDF` is.")
        .options(1, 2).result(|call| call.unseen()),
]};
