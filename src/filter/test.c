/*
 * test.c
 *	  Making and simplifying tests.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "filter/test.h"
#include "key/bloom.h"

static ZmTest *
make_test(ZmTestKind kind, AttrNumber attnum, ZmEncoding encoding)
{
	ZmTest *test = palloc0(sizeof(ZmTest));

	test->kind = kind;
	test->attnum = attnum;
	test->encoding = encoding;
	return test;
}

ZmTest *
zm_test_constant(bool passes)
{
	return make_test(passes ? ZM_TEST_AND : ZM_TEST_OR, 0, ZM_ENCODING_NONE);
}

ZmTest *
zm_test_nullness(AttrNumber attnum, bool nulls, bool values)
{
	ZmTest *test;

	if (nulls == values)
		return zm_test_constant(nulls);
	test = make_test(ZM_TEST_NULLNESS, attnum, ZM_ENCODING_NONE);
	test->nulls = nulls;
	test->negated = values;
	return test;
}

ZmTest *
zm_test_keys(AttrNumber attnum, ZmEncoding encoding, ZmRanges keys, bool nulls)
{
	ZmTest *test;

	if (keys.count == 0 || zm_ranges_contain(&keys, ZM_RANGE_ALL))
		return zm_test_nullness(attnum, nulls, keys.count > 0);
	test = make_test(ZM_TEST_KEYS, attnum, encoding);
	test->keys = keys;
	test->nulls = nulls;
	return test;
}

static int
compare_strings(const void *a, const void *b)
{
	CHECK_FOR_INTERRUPTS();
	return zm_string_compare(*(const ZmString *) a, *(const ZmString *) b);
}

/* Takes over the array. */
ZmTest *
zm_test_strings(AttrNumber attnum, ZmEncoding encoding, ZmString *strings,
				int n)
{
	ZmTest *test = make_test(ZM_TEST_STRINGS, attnum, encoding);

	test->strings = strings;
	test->nstrings = n;
	if (n == 1 && strings->length <= 8)
	{
		int gap = 8 - strings->length;

		memcpy((char *) &test->tail.word + gap, strings->data, strings->length);
		memset((char *) &test->tail.mask + gap, 0xFF, strings->length);
	}
	if (n > 1)
	{
		qsort(strings, n, sizeof(ZmString), compare_strings);
		test->nwords = zm_bloom_words(n);
		test->bloom = palloc0(test->nwords * sizeof(uint64));
		for (int i = 0; i < n; i++)
			zm_bloom_add(test->bloom, test->nwords, zm_hash_string(strings[i]));
	}
	return test;
}

ZmTest *
zm_test_span(AttrNumber attnum, ZmEncoding encoding, ZmEnd lo, ZmEnd hi)
{
	ZmTest *test = make_test(ZM_TEST_SPAN, attnum, encoding);

	test->lo = lo;
	test->hi = hi;
	return test;
}

/* Equality with one value that is not NULL */
ZmTest *
zm_test_of_value(AttrNumber attnum, ZmEncoding encoding, const ZmValue *value)
{
	ZmRanges keys = {0};

	if (zm_encoding_is_string(encoding))
	{
		ZmString *string = palloc(sizeof(ZmString));

		*string = value->string;
		return zm_test_strings(attnum, encoding, string, 1);
	}
	zm_ranges_add(&keys, value->key, value->key);
	return zm_test_keys(attnum, encoding, keys, false);
}

/* By column, so that tuples are walked once; AND and OR last */
static int
compare_tests(const ListCell *a, const ListCell *b)
{
	const ZmTest *x = lfirst(a);
	const ZmTest *y = lfirst(b);
	int order = (uint16) (x->attnum - 1) - (uint16) (y->attnum - 1);

	return order != 0 ? order : (int) x->kind - (int) y->kind;
}

/* Make one test of the key tests in args[first..end), all on one column. */
static ZmTest *
merge_keys(ZmTestKind kind, List *args, int first, int end)
{
	const ZmTest *test = NULL;
	bool nulls = kind == ZM_TEST_AND;
	ZmRanges keys = {0};

	/* An intersection is a union of complements, which takes one sort. */
	for (int i = first; i < end; i++)
	{
		ZmRanges part;

		test = list_nth(args, i);
		part = kind == ZM_TEST_AND ? zm_ranges_complement(&test->keys) :
									 test->keys;
		zm_ranges_add_all(&keys, &part);
		nulls = kind == ZM_TEST_AND ? nulls && test->nulls :
									  nulls || test->nulls;
	}
	zm_ranges_normalize(&keys);
	if (kind == ZM_TEST_AND)
		keys = zm_ranges_complement(&keys);

	test = list_nth(args, first);
	return zm_test_keys(test->attnum, test->encoding, keys, nulls);
}

/* The end of the run of key tests on one column that starts at "first" */
static int
end_of_run(List *args, int first)
{
	const ZmTest *test = list_nth(args, first);
	int end = first + 1;

	while (end < list_length(args) && test->kind == ZM_TEST_KEYS &&
		   compare_tests(list_nth_cell(args, first),
						 list_nth_cell(args, end)) == 0)
		end++;
	return end;
}

/* The AND or OR of some tests, simplified */
ZmTest *
zm_test_combine(ZmTestKind kind, List *args)
{
	bool identity = kind == ZM_TEST_AND;
	ZmTest *result = zm_test_constant(identity);
	List *flat = NIL;
	ListCell *cell;

	foreach(cell, args)
	{
		ZmTest *test = lfirst(cell);

		flat = test->kind == kind ? list_concat(flat, test->args) :
									lappend(flat, test);
	}
	list_sort(flat, compare_tests);

	for (int first = 0, end; first < list_length(flat); first = end)
	{
		ZmTest *test;

		end = end_of_run(flat, first);
		test = end > first + 1 ? merge_keys(kind, flat, first, end) :
								 list_nth(flat, first);
		if (zm_test_is_constant(test, !identity))
			return test;
		if (!zm_test_is_constant(test, identity))
			result->args = lappend(result->args, test);
	}
	return list_length(result->args) == 1 ? linitial(result->args) : result;
}

/* Does the test fail every row in which this column is NULL? */
bool
zm_test_excludes_null(const ZmTest *test, AttrNumber attnum)
{
	ListCell *cell;

	foreach(cell, test->kind == ZM_TEST_AND ? test->args : NIL)
	{
		if (zm_test_excludes_null(lfirst(cell), attnum))
			return true;
	}
	return test->attnum == attnum && !test->nulls;
}

/* A range that holds one column's keys in all rows that pass */
ZmRange
zm_test_limits(const ZmTest *test, AttrNumber attnum)
{
	ListCell *cell;

	if (test->kind == ZM_TEST_KEYS && test->attnum == attnum)
		return (ZmRange){test->keys.items[0].lo,
						 test->keys.items[test->keys.count - 1].hi};

	foreach(cell, test->kind == ZM_TEST_AND ? test->args : NIL)
	{
		if (((const ZmTest *) lfirst(cell))->attnum == attnum)
			return zm_test_limits(lfirst(cell), attnum);
	}
	return ZM_RANGE_ALL;
}
