"""The SQL functions that an editor offers. Polars has more, and is the judge of what exists."""

from typing import Literal, NamedTuple

FunctionKind = Literal["scalar", "aggregate", "window", "random"]


class SqlFunction(NamedTuple):
    kind: FunctionKind
    signature: str
    summary: str


_SUMMARIES: dict[FunctionKind, dict[str, str]] = {
    "scalar": {
        "CAST(x AS DOUBLE)": "Converts to DOUBLE, BIGINT, VARCHAR, BOOLEAN or DATE, and fails if a value does not fit.",
        "TRY_CAST(x AS DOUBLE)": "Like CAST, but a value that does not fit becomes null.",
        "COALESCE(x, y)": "The first value that is not null.",
        "IFNULL(x, y)": "`y` where `x` is null.",
        "NULLIF(x, y)": "Null where `x` equals `y`.",
        "IF(condition, x, y)": "`x` where the condition holds, and else `y`.",
        "GREATEST(x, y)": "The largest of the values in a row.",
        "LEAST(x, y)": "The smallest of the values in a row.",
        "ABS(x)": "The absolute value.",
        "SIGN(x)": "-1, 0 or 1.",
        "ROUND(x, 2)": "Rounds to that many places, with halves away from zero.",
        "FLOOR(x)": "Rounds down.",
        "CEIL(x)": "Rounds up.",
        "DIV(x, y)": "The whole quotient, rounded down.",
        "MOD(x, y)": "The remainder, with the sign of `y`.",
        "POW(x, y)": "`x` to the power `y`.",
        "SQRT(x)": "The square root.",
        "CBRT(x)": "The cube root.",
        "EXP(x)": "e to the power `x`.",
        "LN(x)": "The natural logarithm.",
        "LOG10(x)": "The logarithm to base 10.",
        "LOG2(x)": "The logarithm to base 2.",
        "LOG1P(x)": "The natural logarithm of 1 + `x`.",
        "PI()": "3.14159…",
        "SIN(x)": "The sine of radians.",
        "COS(x)": "The cosine of radians.",
        "TAN(x)": "The tangent of radians.",
        "ASIN(x)": "The arcsine, in radians.",
        "ACOS(x)": "The arccosine, in radians.",
        "ATAN(x)": "The arctangent, in radians.",
        "ATAN2(y, x)": "The angle of the point, in radians.",
        "RADIANS(x)": "From degrees to radians.",
        "DEGREES(x)": "From radians to degrees.",
        "LOWER(text)": "In lower case.",
        "UPPER(text)": "In upper case.",
        "INITCAP(text)": "With a capital at the start of each word.",
        "TRIM(text)": "Without spaces at either end.",
        "LTRIM(text)": "Without spaces at the start.",
        "RTRIM(text)": "Without spaces at the end.",
        "LENGTH(text)": "The number of characters.",
        "LEFT(text, 2)": "The first characters.",
        "RIGHT(text, 3)": "The last characters.",
        "SUBSTR(text, 1, 2)": "So many characters from a position, counted from 1.",
        "LPAD(text, 5, '0')": "Padded at the start to that length.",
        "RPAD(text, 5, '0')": "Padded at the end to that length.",
        "CONCAT(text, text)": "The texts joined.",
        "CONCAT_WS('-', text, text)": "The texts joined, with the first between them.",
        "REPLACE(text, 'old', 'new')": "With every occurrence replaced.",
        "SPLIT_PART(text, '-', 1)": "That part of the split text, counted from 1.",
        "STRPOS(text, 'part')": "Where the part begins, counted from 1, or 0.",
        "STARTS_WITH(text, 'part')": "Whether it begins so.",
        "ENDS_WITH(text, 'part')": "Whether it ends so.",
        "REGEXP_LIKE(text, '^[0-9]+$')": "Whether the regular expression matches.",
        "DATE(text, '%m/%d/%Y')": "Reads a date. Without a format, it reads 2024-01-31.",
        "STRPTIME(text, '%Y-%m-%d %H:%M')": "Reads a date and time.",
        "STRFTIME(date, '%Y-%m')": "Writes a date as text.",
        "YEAR(date)": "The year of a date.",
        "MONTH(date)": "The month of a date, from 1.",
        "DAY(date)": "The day of the month.",
        "EXTRACT(WEEK FROM date)": "A part of a date, such as YEAR, QUARTER, WEEK or DOY.",
        "DATE_PART('week', date)": "A part of a date, as with EXTRACT.",
    },
    "aggregate": {
        "AVG(x)": "The mean over all rows.",
        "SUM(x)": "The sum over all rows.",
        "COUNT(x)": "The number of values that are not null.",
        "MIN(x)": "The smallest value of all rows.",
        "MAX(x)": "The largest value of all rows.",
        "MEDIAN(x)": "The median over all rows.",
        "STDDEV(x)": "The sample standard deviation over all rows.",
        "VARIANCE(x)": "The sample variance over all rows.",
        "QUANTILE_CONT(x, 0.9)": "The interpolated quantile over all rows.",
    },
    "window": {
        "ROW_NUMBER() OVER (ORDER BY x)": "The row's position, from 1.",
        "RANK() OVER (ORDER BY x)": "The row's rank, with gaps after ties.",
        "DENSE_RANK() OVER (ORDER BY x)": "The row's rank, without gaps.",
        "LAG(x) OVER (ORDER BY y)": "The value of the row before.",
        "LEAD(x) OVER (ORDER BY y)": "The value of the row after.",
    },
    "random": {"RANDOM()": "A number from 0 to 1."},
}

SQL_FUNCTIONS = {
    signature.partition("(")[0]: SqlFunction(kind, signature, summary)
    for kind, summaries in _SUMMARIES.items()
    for signature, summary in summaries.items()
}

OTHER_SPELLINGS = {
    "AVERAGE": "AVG",
    "IFELSE": "IF",
    "IIF": "IF",
    "ISNULL": "IFNULL",
    "LEN": "LENGTH",
    "MEAN": "AVG",
    "MID": "SUBSTR",
    "NCHAR": "LENGTH",
    "NVL": "COALESCE",
    "PASTE0": "CONCAT",
    "SD": "STDDEV",
    "STD": "STDDEV",
    "TO_DATE": "DATE",
    "TOLOWER": "LOWER",
    "TOUPPER": "UPPER",
}
"""What R, spreadsheets and other dialects call them."""

SQL_TYPES = ("DOUBLE", "BIGINT", "INT", "VARCHAR", "BOOLEAN", "DATE")
"""Those worth suggesting. Polars knows more."""
