/*
 * step.c
 *	  Functions from key to key that keep order, or nearly so.
 *
 * A condition on f(column) becomes a condition on the column by taking its set
 * of keys back through the steps that make up f.
 *
 * Each step is defined for every int64, never decreases, and agrees with core's
 * function wherever that raises no error.  So it is inverted by bisection.
 * Changes of time zone are the exception: they can go backwards, and near a
 * change of offset their inverse is only a superset.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "pgtime.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/float.h"
#include "utils/fmgrprotos.h"

#include "filter/step.h"
#include "key/key.h"

/* Inverting more ranges than this is not worth the time; their hull serves. */
#define MAX_RANGES 4096

/* No zone's offset is this large. */
#define OFFSET_LIMIT (8 * USECS_PER_DAY)

#define UNIX_EPOCH_SECONDS \
	((int64) (UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE) * SECS_PER_DAY)

static int64
clamp(int128 value, int64 lo, int64 hi)
{
	return (int64) Max(Min(value, hi), lo);
}

static int64
finite_timestamp(int128 value)
{
	return clamp(value, DT_NOBEGIN + 1, DT_NOEND - 1);
}

static int128
floor_divide(int128 value, int64 divisor)
{
	int64 narrow = (int64) value;

	if (likely(narrow == value))
		return narrow / divisor - (narrow % divisor < 0);
	return value / divisor - (value % divisor < 0);
}

/*
 * The keys beside the infinities stand for "beyond all finite", and stay put.
 */
int64
zm_timestamp_shift(int64 timestamp, int64 amount)
{
	if (timestamp <= DT_NOBEGIN + 1 || timestamp >= DT_NOEND - 1)
		return timestamp;
	return finite_timestamp((int128) timestamp + amount);
}

static void
split_date(int64 date, int *year, int *month)
{
	int day;

	j2date((int) clamp(date + POSTGRES_EPOCH_JDATE, 0, DATE_END_JULIAN),
		   year,
		   month,
		   &day);
}

static int64
apply_to_date(const ZmStep *step, int64 date)
{
	bool to_date = step->kind == ZM_STEP_ADD_DAYS;
	int year;
	int month;

	if (date <= DATEVAL_NOBEGIN)
		return to_date ? DATEVAL_NOBEGIN : PG_INT64_MIN;
	if (date >= DATEVAL_NOEND)
		return to_date ? DATEVAL_NOEND : PG_INT64_MAX;

	if (to_date)
		return clamp(date + step->amount,
					 DATEVAL_NOBEGIN + 1,
					 DATEVAL_NOEND - 1);
	if (step->kind == ZM_STEP_FROM_DATE)
		return date >= TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE ?
				   DT_NOEND - 1 :
				   finite_timestamp((int128) date * USECS_PER_DAY);
	split_date(date, &year, &month);
	return year > 0 ? year : year - 1;
}

static int64
apply_to_timestamp(const ZmStep *step, int64 timestamp)
{
	int year;
	int month;

	if (TIMESTAMP_NOT_FINITE(timestamp) && step->kind == ZM_STEP_TO_DATE)
		return timestamp < 0 ? DATEVAL_NOBEGIN : DATEVAL_NOEND;
	if (TIMESTAMP_NOT_FINITE(timestamp))
		return timestamp;

	if (step->kind == ZM_STEP_BIN)
		return finite_timestamp(
			step->origin +
			floor_divide((int128) timestamp - step->origin, step->amount) *
				step->amount);
	if (step->kind == ZM_STEP_TO_DATE)
		return (int64) floor_divide(timestamp, USECS_PER_DAY);

	Assert(step->kind == ZM_STEP_MONTHS && step->amount > 0);
	split_date((int64) floor_divide(timestamp, USECS_PER_DAY), &year, &month);
	month -= (month - 1) % (int) step->amount;
	return (date2j(year, month, 1) - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY;
}

/* Not for the changes of time zone, or for a step with slack */
int64
zm_step_apply(const ZmStep *step, int64 key)
{
	int infinity = step->amount == 0 ?
					   0 :
					   (key == PG_INT64_MAX) - (key == PG_INT64_MIN);

	switch (step->kind)
	{
		case ZM_STEP_ADD:
			return clamp((int128) key + step->amount,
						 PG_INT64_MIN,
						 PG_INT64_MAX);
		case ZM_STEP_ADD_FLOAT:
			return zm_key_of_double(zm_double_of_key(key) +
									zm_double_of_key(step->amount));
		case ZM_STEP_TO_FLOAT4:
			return zm_key_of_double((float4) zm_double_of_key(key));
		case ZM_STEP_SHIFT:
			return zm_timestamp_shift(key, step->amount);
		case ZM_STEP_ADD_DAYS:
		case ZM_STEP_FROM_DATE:
		case ZM_STEP_YEAR:
			return apply_to_date(step, key);
		case ZM_STEP_BIN:
		case ZM_STEP_MONTHS:
		case ZM_STEP_TO_DATE:
			return apply_to_timestamp(step, key);
		case ZM_STEP_TO_NUMERIC:
			return infinity ? infinity * ZM_DECIMAL_KEY_INFINITY :
							  zm_decimal_key_of_integer(key);
		case ZM_STEP_TO_FLOAT:
			return zm_key_of_double(
				infinity ? infinity * get_float8_infinity() : (double) key);
		default:
			elog(ERROR,
				 "step %d is not a function of the key alone",
				 (int) step->kind);
	}
	pg_unreachable();
}

/* The least key whose result exceeds "limit", which may be one past the last */
static int128
first_key_above(const ZmStep *step, int128 limit)
{
	int128 low = PG_INT64_MIN;
	int128 high = (int128) PG_INT64_MAX + 1;

	while (low < high)
	{
		int128 middle = (low + high) >> 1;

		if (zm_step_apply(step, (int64) middle) > limit)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/* The offset in force at a finite instant, and until when */
ZmZoneOffset
zm_zone_offset_at(int64 instant)
{
	pg_time_t time = (pg_time_t) floor_divide(instant, USECS_PER_SEC) -
					 UNIX_EPOCH_SECONDS;
	ZmZoneOffset result = {.during = {instant, DT_NOEND - 1}};
	pg_time_t boundary;
	long before;
	long after;
	int isdst;
	int found = pg_next_dst_boundary(&time,
									 &before,
									 &isdst,
									 &boundary,
									 &after,
									 &isdst,
									 session_timezone);

	if (found < 0)
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("timestamp out of range")));
	if (found > 0)
		result.during.hi = finite_timestamp(
			(int128) (boundary + UNIX_EPOCH_SECONDS) * USECS_PER_SEC - 1);
	result.offset = before * USECS_PER_SEC;
	return result;
}

/* The least and greatest offset within "radius" of an instant */
static ZmRange
offsets_around(int64 instant, int64 radius)
{
	int64 at = finite_timestamp((int128) instant - radius);
	int64 end = finite_timestamp((int128) instant + radius);
	ZmRange offsets = ZM_RANGE_EMPTY;

	for (;;)
	{
		ZmZoneOffset span = zm_zone_offset_at(at);

		offsets = zm_range_hull(offsets, (ZmRange){span.offset, span.offset});
		if (span.during.hi >= end)
			return offsets;
		at = Max(span.during.hi, at) + 1;
	}
}

/* Take one end of a range back through a change of time zone. */
static int64
invert_zone_change(ZmStepKind kind, int64 bound, bool upper, bool *inexact)
{
	ZmRange offsets;

	if (zm_timestamp_shift(bound, upper ? -1 : 1) == bound)
		return bound;

	/*
	 * Look widely first, then only as far as a change could matter: its own
	 * size, and the hour that date_trunc() can go back while it keeps the
	 * offset.
	 */
	offsets = offsets_around(bound, OFFSET_LIMIT);
	if (offsets.lo != offsets.hi && offsets.lo > -USECS_PER_DAY &&
		offsets.hi < USECS_PER_DAY)
	{
		ZmRange near =
			offsets_around(kind == ZM_STEP_TO_LOCAL ?
							   zm_timestamp_shift(bound, -offsets.lo) :
							   bound,
						   2 * (offsets.hi - offsets.lo + USECS_PER_HOUR));

		if (near.lo == near.hi)
			offsets = near;
	}
	*inexact |= offsets.lo != offsets.hi;

	if (kind == ZM_STEP_TO_LOCAL)
		return zm_timestamp_shift(bound, upper ? -offsets.lo : -offsets.hi);
	return zm_timestamp_shift(bound, upper ? offsets.hi : offsets.lo);
}

/* Round outwards at each turn, since a numeric's key may have lost digits. */
static int64
subtract_numeric(int64 bound, int64 amount, bool upper)
{
	Datum difference;

	if (bound <= -ZM_DECIMAL_KEY_INFINITY || bound >= ZM_DECIMAL_KEY_INFINITY)
		return bound;
	difference = DirectFunctionCall2(numeric_sub,
									 zm_decimal_of_key(bound, upper),
									 zm_decimal_of_key(amount, !upper));
	return zm_value_of_datum(ZM_ENCODING_NUMERIC, difference).key;
}

static ZmRange
invert_range(const ZmStep *step, ZmRange results, bool *inexact)
{
	int128 first;
	int128 end;

	if (step->kind == ZM_STEP_TO_LOCAL || step->kind == ZM_STEP_TO_UTC)
		return (
			ZmRange){invert_zone_change(step->kind, results.lo, false, inexact),
					 invert_zone_change(step->kind, results.hi, true, inexact)};

	*inexact |= step->slack != 0;
	if (step->kind == ZM_STEP_ADD_NUMERIC)
		return (ZmRange){subtract_numeric(results.lo, step->amount, false),
						 subtract_numeric(results.hi, step->amount, true)};
	if (step->kind == ZM_STEP_SHIFT)
		return (ZmRange){zm_timestamp_shift(results.lo,
											-step->amount - step->slack),
						 zm_timestamp_shift(results.hi,
											-step->amount + step->slack)};

	first = first_key_above(step, (int128) results.lo - 1);
	end = first_key_above(step, results.hi);
	return first < end ? (ZmRange){(int64) first, (int64) (end - 1)} :
						 ZM_RANGE_EMPTY;
}

/* The keys that give these results.  Sets *inexact if others are among them. */
ZmRanges
zm_step_invert(const ZmStep *step, const ZmRanges *results, bool *inexact)
{
	int stride = (results->count + MAX_RANGES - 1) / MAX_RANGES;
	ZmRanges keys = {0};

	*inexact |= stride > 1;
	for (int i = 0; i < results->count; i += stride)
	{
		ZmRange range = {results->items[i].lo,
						 results->items[Min(i + stride, results->count) - 1].hi};

		CHECK_FOR_INTERRUPTS();
		range = invert_range(step, range, inexact);
		zm_ranges_add(&keys, range.lo, range.hi);
	}
	zm_ranges_normalize(&keys);
	return keys;
}
