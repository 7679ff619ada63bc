@outputSchema("celsius:double")
def to_celsius(fahrenheit):
    """Converts a temperature, to one decimal."""
    return None if fahrenheit is None else round((fahrenheit - 32) / 1.8, 1)


@outputSchemaFunction("like_input")
def latest(rows, count):
    """The last rows of a sorted bag."""
    return rows[-count:]


@schemaFunction("like_input")
def like_input(arguments):
    """Whatever bag goes into `latest` comes out."""
    return arguments.__class__(arguments.getField(0))
