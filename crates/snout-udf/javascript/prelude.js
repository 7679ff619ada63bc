// Runs before the user's file, and gives snout the makers of the objects that stand for Java's.
(function (write, isTwin) {
  const hide = (owner, name, value) => Object.defineProperty(owner, name, { value, writable: true });
  const tagged = (object, type, text) => hide(hide(object, "pigType", type), "pigText", text);
  const number = (value, type, text) => tagged(Object(value), type, text);

  hide(globalThis, "print", (text) => write(String(text)));
  hide(globalThis, "println", (text) => write(`${text}\n`));

  if (isTwin) {
    const int = (value) => (value === (value | 0) ? number(value, "int", String(value)) : value);
    hide(globalThis, "pigInt", int);
    hide(globalThis, "pigPlain", (value) => (value instanceof Number ? +value : value));
    Object.defineProperty(Object.prototype, "pigLength", {
      get() {
        return this instanceof String ? int(this.length) : this.length;
      },
    });
    const parse = JSON.parse;
    JSON.parse = (text, reviver) => parse(text, reviver ?? ((_, value) => int(value)));
  }

  class JavaObject {
    toString() {
      return this.pigText;
    }
    equals(other) {
      return other instanceof this.constructor && other.pigText === this.pigText;
    }
  }

  class DataByteArray extends JavaObject {
    get() {
      const bytes = unescape(this.pigBytes ?? encodeURIComponent(this.pigText));
      return Array.from(bytes, (byte) => (byte.charCodeAt(0) << 24) >> 24);
    }
    size() {
      return this.get().length;
    }
  }

  class DateTime extends JavaObject {
    getMillis() {
      return Date.parse(this.pigText);
    }
    getDayOfWeek() {
      return new Date(this.pigText.split("T")[0]).getUTCDay() || 7;
    }
  }
  ["Year", "MonthOfYear", "DayOfMonth", "HourOfDay", "MinuteOfHour", "SecondOfMinute", "MillisOfSecond"].forEach(
    (part, index) =>
      hide(DateTime.prototype, `get${part}`, function () {
        return Number(this.pigText.match(/^-?\d+|\d+/g)[index]);
      }),
  );

  return {
    number,
    bytearray: (text, escaped) => hide(tagged(new DataByteArray(), "bytearray", text), "pigBytes", escaped),
    datetime: (text) => tagged(new DateTime(), "datetime", text),
  };
});
