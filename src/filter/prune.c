/*
 * prune.c
 *	  A test against a summary.
 */
#include "postgres.h"

#include "filter/test.h"

/* Trying more of a long list's strings costs more than the extent would. */
#define MAX_STRINGS_TRIED 256

static ZmVerdict
judge_strings(const ZmTest *test, const ZmSummary *summary,
			  const ZmStringBounds *bounds)
{
	int low = 0;
	int high = test->nstrings;

	while (low < high)
	{
		int middle = (low + high) / 2;

		if (zm_string_compare_bound(test->strings[middle], bounds->min) < 0)
			low = middle + 1;
		else
			high = middle;
	}

	for (int i = low; i < test->nstrings; i++)
	{
		if (i - low == MAX_STRINGS_TRIED ||
			zm_summary_admits_string(summary, bounds, test->strings[i]))
			return ZM_SOME;
		if (zm_string_compare_bound(test->strings[i], bounds->max) > 0)
			break;
	}
	return ZM_NONE;
}

/* Bounds are cut short, so an end that equals one decides nothing. */
static ZmVerdict
judge_span(const ZmTest *test, const ZmStringBounds *bounds)
{
	const ZmEnd *lo = &test->lo;
	const ZmEnd *hi = &test->hi;

	if ((lo->bounded && zm_string_compare_bound(lo->string, bounds->max) > 0) ||
		(hi->bounded && zm_string_compare_bound(hi->string, bounds->min) < 0))
		return ZM_NONE;
	if ((!lo->bounded ||
		 zm_string_compare_bound(lo->string, bounds->min) < 0) &&
		(!hi->bounded || zm_string_compare_bound(hi->string, bounds->max) > 0))
		return ZM_ALL;
	return ZM_SOME;
}

/* The verdict on the summary's values, before negation */
static ZmVerdict
judge_values(const ZmTest *test, const ZmSummary *summary)
{
	ZmStringBounds bounds;

	if (test->kind == ZM_TEST_NULLNESS)
		return ZM_NONE;
	if (test->kind == ZM_TEST_KEYS)
	{
		if (!zm_summary_overlaps(summary, &test->keys))
			return ZM_NONE;
		return zm_summary_within(summary, &test->keys) ? ZM_ALL : ZM_SOME;
	}

	if (zm_summary_has(summary, ZM_SUMMARY_SINGLE))
	{
		ZmString string = zm_summary_single_string(summary);
		bool passes = test->kind == ZM_TEST_SPAN ?
						  zm_test_spans_string(test, string) :
						  zm_test_has_string(test, string);

		return passes ? ZM_ALL : ZM_NONE;
	}

	zm_summary_string_bounds(summary, &bounds);
	return test->kind == ZM_TEST_SPAN ? judge_span(test, &bounds) :
										judge_strings(test, summary, &bounds);
}

/* Judge a test on one column by that column's summary. */
ZmVerdict
zm_test_summary(const ZmTest *test, const ZmSummary *summary)
{
	bool has_null = zm_summary_has(summary, ZM_SUMMARY_HAS_NULL);
	ZmVerdict on_nulls = test->nulls ? ZM_ALL : ZM_NONE;
	ZmVerdict on_values;

	if (!zm_summary_has(summary, ZM_SUMMARY_KNOWN))
		return ZM_SOME;
	if (!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return has_null ? on_nulls : ZM_NONE;

	on_values = judge_values(test, summary);
	if (test->negated)
		on_values = ZM_ALL - on_values;
	return !has_null || on_values == on_nulls ? on_values : ZM_SOME;
}

ZmVerdict
zm_test_zone(const ZmTest *test, ZmReader *reader, ZmZone zone)
{
	ZmVerdict verdict = test->kind == ZM_TEST_AND ? ZM_ALL : ZM_NONE;
	ZmVerdict decisive = ZM_ALL - verdict;
	ListCell *cell;

	if (test->attnum != 0)
		return zm_test_summary(test,
							   &zm_reader_facts(reader, test->attnum, zone)
									->summary);

	foreach(cell, test->args)
	{
		ZmVerdict part = zm_test_zone(lfirst(cell), reader, zone);

		if (part == decisive)
			return part;
		if (part == ZM_SOME)
			verdict = ZM_SOME;
	}
	return verdict;
}
