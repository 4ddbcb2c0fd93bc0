/*
 * select.c
 *	  A test against a page's rows.
 *
 * Each function narrows a selection in place and returns its new length.
 * Toasted values are expanded into the current memory context.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bswap.h"

#include "filter/test.h"
#include "key/bloom.h"
#include "key/narrow.h"

static inline bool
is_in_range(const void *arg, int64 key)
{
	const ZmRange *range = arg;

	return (uint64) key - (uint64) range->lo <=
		   (uint64) range->hi - (uint64) range->lo;
}

static inline bool
is_in_ranges(const void *ranges, int64 key)
{
	return zm_ranges_overlap(ranges, (ZmRange){key, key});
}

static int
select_keys(const ZmTest *test, ZmBatch *batch, ZmRow *rows, int n)
{
	ZmRanges ranges = test->keys;
	ZmRange first = ranges.items[0];

	if (ranges.count == 1)
		return zm_narrow_by_key(batch,
								test->attnum,
								test->encoding,
								rows,
								n,
								is_in_range,
								&first);
	return zm_narrow_by_key(batch,
							test->attnum,
							test->encoding,
							rows,
							n,
							is_in_ranges,
							&ranges);
}

static int
compare_strings(const void *a, const void *b)
{
	return zm_string_compare(*(const ZmString *) a, *(const ZmString *) b);
}

/* Ignores negation, as does the next. */
bool
zm_test_has_string(const ZmTest *test, ZmString string)
{
	if (test->nstrings == 1)
		return zm_string_equal(string, test->strings[0]);

	return test->nstrings > 0 &&
		   zm_bloom_may_contain(test->bloom,
								test->nwords,
								zm_hash_string(string)) &&
		   bsearch(&string,
				   test->strings,
				   test->nstrings,
				   sizeof(ZmString),
				   compare_strings) != NULL;
}

bool
zm_test_spans_string(const ZmTest *test, ZmString string)
{
	const ZmEnd *lo = &test->lo;
	const ZmEnd *hi = &test->hi;

	return (!lo->bounded ||
			zm_string_compare(string, lo->string) >= !lo->inclusive) &&
		   (!hi->bounded ||
			zm_string_compare(hi->string, string) >= !hi->inclusive);
}

/* Test a value that may be huge, expanding only as much as decides the test. */
static bool
test_toasted(const ZmTest *test, const char *stored)
{
	struct varlena *value = (struct varlena *) unconstify(char *, stored);
	int needed = Max(test->lo.string.length, test->hi.string.length);
	ZmString string;
	bool passes;

	for (int i = 0; i < test->nstrings; i++)
		needed = Max(needed, test->strings[i].length);

	value = test->encoding == ZM_ENCODING_BPCHAR ?
				pg_detoast_datum_copy(value) :
				pg_detoast_datum_slice(value, 0, needed + 1);
	string = zm_string_of(test->encoding, (const char *) value);
	passes = test->kind == ZM_TEST_SPAN ? zm_test_spans_string(test, string) :
										  zm_test_has_string(test, string);
	pfree(value);
	return passes;
}

static bool
test_string(const ZmTest *test, const char *stored)
{
	ZmString string;

	if (test->encoding != ZM_ENCODING_NAME && unlikely(zm_is_toasted(stored)))
		return test_toasted(test, stored);
	string = zm_string_of(test->encoding, stored);
	return test->kind == ZM_TEST_SPAN ? zm_test_spans_string(test, string) :
										zm_test_has_string(test, string);
}

static inline bool
passes_string_test(const void *test, const char *stored)
{
	return test_string(test, stored) != ((const ZmTest *) test)->negated;
}

/* The commonest string test: equality with a text of up to 8 bytes */
typedef struct ShortText
{
	const ZmTest *test;
	ZmTail tail;
	uint32 length;
	bool negated;
} ShortText;

static pg_attribute_always_inline bool
passes_short_text(const void *arg, const char *stored)
{
	const ShortText *text = arg;
	uint32 length = zm_short_length(stored);
	uint64 word;

	if (unlikely(length > ZM_SHORT_MAX_LENGTH))
		return passes_string_test(text->test, stored);
	word = zm_load64(VARDATA_1B(stored) + length - ZM_BATCH_LEAD);
	return ((((word & text->tail.mask) ^ text->tail.word) |
			 (length ^ text->length)) == 0) != text->negated;
}

/* A range of texts, as for LIKE 'abc%'.  The first 8 bytes decide most rows. */
typedef struct TextSpan
{
	const ZmTest *test;
	uint64 lo;
	uint64 hi;
} TextSpan;

/* A string's first bytes, padded with zeroes, as a number that sorts alike */
static pg_attribute_always_inline uint64
leading_word(ZmString string, bool located)
{
	string.length = Min(string.length, 8);
	return pg_hton64(located ? zm_batch_word(string) : zm_string_word(string));
}

static pg_attribute_always_inline bool
passes_text_span(const void *arg, const char *stored)
{
	const TextSpan *span = arg;
	uint32 length = zm_short_length(stored);
	uint64 word;

	if (unlikely(length > ZM_SHORT_MAX_LENGTH))
		return passes_string_test(span->test, stored);
	word = leading_word((ZmString){VARDATA_1B(stored), (int) length}, true);
	if (unlikely(word == span->lo || word == span->hi))
		return passes_string_test(span->test, stored);
	return ((word > span->lo) & (word < span->hi)) != span->test->negated;
}

static int
select_strings(const ZmTest *test, ZmBatch *batch, ZmRow *rows, int n)
{
	if (test->encoding == ZM_ENCODING_TEXT && test->nstrings == 1 &&
		test->strings[0].length <= 8)
	{
		ShortText text = {test,
						  test->tail,
						  test->strings[0].length,
						  test->negated};

		return zm_narrow_by_stored(batch,
								   test->attnum,
								   rows,
								   n,
								   passes_short_text,
								   &text);
	}
	if (test->encoding == ZM_ENCODING_TEXT && test->kind == ZM_TEST_SPAN)
	{
		TextSpan span = {test,
						 test->lo.bounded ?
							 leading_word(test->lo.string, false) :
							 0,
						 test->hi.bounded ?
							 leading_word(test->hi.string, false) :
							 PG_UINT64_MAX};

		return zm_narrow_by_stored(batch,
								   test->attnum,
								   rows,
								   n,
								   passes_text_span,
								   &span);
	}
	return zm_narrow_by_stored(batch,
							   test->attnum,
							   rows,
							   n,
							   passes_string_test,
							   test);
}

/* Keep the rows whose values are not NULL and pass. */
static int
select_values(const ZmTest *test, ZmBatch *batch, ZmRow *rows, int n)
{
	if (test->kind == ZM_TEST_NULLNESS)
		return test->negated ?
				   zm_batch_locate_values(batch, test->attnum, rows, n, rows) :
				   0;
	if (test->kind == ZM_TEST_KEYS)
		return select_keys(test, batch, rows, n);
	return select_strings(test, batch, rows, n);
}

static void
mark_rows(bool *marks, const ZmRow *rows, int n, bool value)
{
	for (int i = 0; i < n; i++)
		marks[rows[i]] = value;
}

/* Copy the rows that have the wanted mark. */
static int
select_marked(const bool *marks, bool wanted, const ZmRow *rows, int n,
			  ZmRow *result)
{
	int count = 0;

	for (int i = 0; i < n; i++)
	{
		ZmRow row = rows[i];

		result[count] = row;
		count += marks[row] == wanted;
	}
	return count;
}

static int
select_with_nulls(const ZmTest *test, ZmBatch *batch, ZmRow *rows, int n)
{
	bool fails[MaxHeapTuplesPerPage] = {0};
	ZmRow valued[MaxHeapTuplesPerPage] = {0};
	int nvalued = zm_batch_locate_values(batch, test->attnum, rows, n, valued);

	mark_rows(fails, valued, nvalued, true);
	mark_rows(fails, valued, select_values(test, batch, valued, nvalued), false);
	return select_marked(fails, false, rows, n, rows);
}

static int
select_any(List *arms, ZmBatch *batch, ZmRow *rows, int n)
{
	bool passes[MaxHeapTuplesPerPage] = {0};
	ZmRow rest[MaxHeapTuplesPerPage] = {0};
	ListCell *cell;

	foreach(cell, arms)
	{
		int nrest = select_marked(passes, false, rows, n, rest);

		CHECK_FOR_INTERRUPTS();
		mark_rows(passes,
				  rest,
				  zm_test_rows(lfirst(cell), batch, rest, nrest),
				  true);

		/* A test of one column has taken all of the remaining rows along. */
		if (((const ZmTest *) lfirst(cell))->attnum == 0)
			zm_batch_rewind(batch);
	}
	zm_batch_rewind(batch);
	return select_marked(passes, true, rows, n, rows);
}

/* The batch holds one page at most. */
int
zm_test_rows(const ZmTest *test, ZmBatch *batch, ZmRow *rows, int n)
{
	ListCell *cell;

	Assert(batch->nrows <= MaxHeapTuplesPerPage);
	if (n == 0)
		return 0;

	switch (test->kind)
	{
		case ZM_TEST_AND:
			foreach(cell, test->args)
				n = zm_test_rows(lfirst(cell), batch, rows, n);
			return n;
		case ZM_TEST_OR:
			return select_any(test->args, batch, rows, n);
		default:
			if (test->nulls)
				return select_with_nulls(test, batch, rows, n);
			return select_values(test, batch, rows, n);
	}
}
