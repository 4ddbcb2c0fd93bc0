/*
 * pattern.c
 *	  Tests for LIKE and starts_with().
 *
 * Under a deterministic collation both match bytes, and in every server
 * encoding a wildcard's byte is never part of another character.
 */
#include "postgres.h"

#include "utils/fmgroids.h"

#include "filter/pattern.h"

const ZmPatternFunction zm_pattern_functions[] = {
	{F_TEXTLIKE, false, false},
	{F_TEXTNLIKE, true, false},
	{F_BPCHARLIKE, false, false},
	{F_BPCHARNLIKE, true, false},
	{F_NAMELIKE, false, false},
	{F_NAMENLIKE, true, false},
	{F_BYTEALIKE, false, false},
	{F_BYTEANLIKE, true, false},
	{F_STARTS_WITH, false, true},
};

const int zm_npattern_functions = lengthof(zm_pattern_functions);

/* What a pattern allows after its fixed prefix */
typedef enum Rest
{
	REST_NOTHING,
	REST_ANYTHING,
	REST_SOMETHING
} Rest;

const ZmPatternFunction *
zm_pattern_function(Oid oid)
{
	for (int i = 0; i < zm_npattern_functions; i++)
	{
		if (zm_pattern_functions[i].oid == oid)
			return &zm_pattern_functions[i];
	}
	return NULL;
}

static Rest
split_pattern(ZmString pattern, ZmString *prefix)
{
	char *bytes = palloc(pattern.length);
	int i = 0;

	*prefix = (ZmString){bytes, 0};
	for (;
		 i < pattern.length && pattern.data[i] != '%' && pattern.data[i] != '_';
		 i++)
	{
		if (pattern.data[i] == '\\' && ++i == pattern.length)
			return REST_SOMETHING; /* an error, which the executor will raise */
		bytes[prefix->length++] = pattern.data[i];
	}
	if (i == pattern.length)
		return REST_NOTHING;
	while (i < pattern.length && pattern.data[i] == '%')
		i++;
	return i == pattern.length ? REST_ANYTHING : REST_SOMETHING;
}

/* The least string above all that have this prefix */
static ZmEnd
end_of_prefix(ZmString prefix)
{
	char *bytes = palloc(prefix.length);
	int length = prefix.length;

	memcpy(bytes, prefix.data, length);
	while (length > 0 && (uint8) bytes[length - 1] == PG_UINT8_MAX)
		length--;
	if (length > 0)
		bytes[length - 1] = (char) ((uint8) bytes[length - 1] + 1);
	return (ZmEnd){length > 0, false, {bytes, length}};
}

ZmTest *
zm_pattern_test(ZmCompiler *compiler, const ZmPatternFunction *function,
				const ZmSubject *subject, ZmString pattern, ZmSense sense)
{
	AttrNumber attnum = subject->column->varattno;
	ZmValue prefix = {.string = pattern};
	ZmEncoding encoding = subject->column_type->encoding;
	Rest rest = function->literal ? REST_ANYTHING :
									split_pattern(pattern, &prefix.string);
	bool negated = sense.negated != function->negated;
	ZmTest *test;

	/* LIKE sees a char(n)'s padding, which its key leaves out. */
	if (encoding == ZM_ENCODING_BPCHAR)
	{
		if (rest == REST_NOTHING)
			rest = REST_SOMETHING;
		for (; prefix.string.length > 0 &&
			   prefix.string.data[prefix.string.length - 1] == ' ';
			 prefix.string.length--)
			rest = REST_SOMETHING;
	}

	if (rest == REST_SOMETHING)
	{
		compiler->unusable = "pattern is more than a fixed prefix";
		if (negated || prefix.string.length == 0)
			return zm_test_constant(true);
	}

	if (rest == REST_NOTHING)
		test = zm_test_of_value(attnum, encoding, &prefix);
	else
		test = zm_test_span(attnum,
							encoding,
							(ZmEnd){true, true, prefix.string},
							end_of_prefix(prefix.string));
	test->negated = negated;
	test->nulls = sense.unknown;
	return test;
}
