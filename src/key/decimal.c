/*
 * decimal.c
 *	  Keys and sums of numeric values, straight from their stored bytes.
 *
 * A sum keeps one int64 per digit position and carries only when it is read.
 * That takes 10^14 terms to overflow, more than a table can hold.
 */
#include "postgres.h"

#include "libpq/pqformat.h"
#include "utils/fmgrprotos.h"

#include "key/decimal.h"

/* Base-10000 digits that hold any int128, and any carry out of an int64 */
#define INT128_DIGITS 10
#define CARRY_DIGITS 5

#define SMALLEST_EXACT_KEY (INT64CONST(1000000000000) << 1)
#define LARGEST_EXACT_KEY \
	(INT64CONST(255) << ZM_DECIMAL_KEY_SHIFT | INT64CONST(9999999999999999) \
												   << 1)

static const int powers_of_ten[] = {1, 10, 100, 1000};

/* Describe value / 10000^fraction, with "digits" as the storage. */
static ZmDecimal
decimal_of_integer(int128 value, int fraction, int16 digits[INT128_DIGITS])
{
	ZmDecimal decimal = {.negative = value < 0};
	uint128 rest = value < 0 ? -(uint128) value : (uint128) value;
	int first = INT128_DIGITS;
	int end = INT128_DIGITS;

	for (; rest != 0; rest /= ZM_DECIMAL_BASE)
		digits[--first] = (int16) (rest % ZM_DECIMAL_BASE);
	while (end > first && digits[end - 1] == 0)
		end--;

	decimal.weight = INT128_DIGITS - 1 - first - fraction;
	decimal.digits = (const char *) (digits + first);
	decimal.ndigits = end - first;
	return decimal;
}

int64
zm_decimal_key_of_integer(int64 value)
{
	int16 digits[INT128_DIGITS];
	ZmDecimal decimal = decimal_of_integer(value, 0, digits);

	return zm_decimal_key(&decimal);
}

/* The value of a key.  For an odd key, that of the neighbour on one side. */
Datum
zm_decimal_of_key(int64 key, bool round_up)
{
	const char *sign = key < 0 ? "-" : "";
	const char *text;
	int64 magnitude;

	key = Max(key, -ZM_DECIMAL_KEY_INFINITY);
	magnitude = key < 0 ? -key : key;
	if (magnitude & 1 && magnitude < ZM_DECIMAL_KEY_NAN)
		magnitude += round_up == (key > 0) ? 1 : -1;

	/*
	 * One key stands for all values too small for a key, and one for too
	 * large.
	 */
	if (magnitude > 0 && magnitude < ZM_DECIMAL_KEY_INFINITY)
		magnitude = Max(Min(magnitude, LARGEST_EXACT_KEY), SMALLEST_EXACT_KEY);

	if (magnitude > ZM_DECIMAL_KEY_INFINITY)
		text = "NaN";
	else if (magnitude == ZM_DECIMAL_KEY_INFINITY)
		text = psprintf("%sInfinity", sign);
	else
	{
		int weight = (int) (magnitude >> ZM_DECIMAL_KEY_SHIFT) -
					 ZM_DECIMAL_KEY_BIAS;
		int64 lead = (magnitude &
					  ((INT64CONST(1) << ZM_DECIMAL_KEY_SHIFT) - 1)) >>
					 1;

		text = psprintf("%s" INT64_FORMAT "e%d", sign, lead, (weight - 3) * 4);
	}

	return DirectFunctionCall1(numeric_trim_scale,
							   DirectFunctionCall3(numeric_in,
												   CStringGetDatum(text),
												   ObjectIdGetDatum(InvalidOid),
												   Int32GetDatum(-1)));
}

/* Make room for a term of this weight and length. */
void
zm_decimal_sum_reserve(ZmDecimalSum *sum, int weight, int ndigits,
					   MemoryContext context)
{
	int top = weight;
	int end = weight - ndigits;
	int64 *places;

	if (sum->nplaces > 0)
	{
		top = Max(top, sum->weight);
		end = Min(end, sum->weight - sum->nplaces);
	}
	places = MemoryContextAllocZero(context, (top - end) * sizeof(int64));
	if (sum->nplaces > 0)
	{
		memcpy(places + (top - sum->weight),
			   sum->places,
			   sum->nplaces * sizeof(int64));
		pfree(sum->places);
	}
	sum->places = places;
	sum->weight = top;
	sum->nplaces = top - end;
}

/* Add value / 10^scale. */
void
zm_decimal_sum_add_scaled(ZmDecimalSum *sum, int128 value, int scale,
						  MemoryContext context)
{
	int16 digits[INT128_DIGITS];
	int fraction = (scale + 3) / 4;
	ZmDecimal term = decimal_of_integer(value *
											powers_of_ten[fraction * 4 - scale],
										fraction,
										digits);

	term.scale = scale;
	zm_decimal_sum_add(sum, &term, context);
}

/* The sum times 10^scale, if that is finite and fits. */
bool
zm_decimal_sum_to_scaled(const ZmDecimalSum *sum, int64 *value)
{
	const int128 limit = (int128) 1 << 100;
	int fraction = (sum->scale + 3) / 4;
	int128 total = 0;

	if (sum->nan || sum->pinf || sum->ninf)
		return false;

	for (int i = 0; sum->weight - i >= -fraction; i++)
	{
		total = total * ZM_DECIMAL_BASE +
				(i < sum->nplaces ? sum->places[i] : 0);
		if (total > limit || total < -limit)
			return false;
	}
	total /= powers_of_ten[fraction * 4 - sum->scale];
	*value = (int64) total;
	return *value == total;
}

/* Carry sign * sum into digits.  Returns false if that is negative. */
static bool
carry_places(const ZmDecimalSum *sum, int64 sign, int16 *digits)
{
	int64 carry = 0;

	for (int i = sum->nplaces - 1; i >= -CARRY_DIGITS; i--)
	{
		int64 total = carry + (i >= 0 ? sign * sum->places[i] : 0);
		int64 digit = total % ZM_DECIMAL_BASE;

		if (digit < 0)
			digit += ZM_DECIMAL_BASE;
		digits[i + CARRY_DIGITS] = (int16) digit;
		carry = (total - digit) / ZM_DECIMAL_BASE;
	}
	return carry == 0;
}

/* Write the finite part of the sum as numericvar_serialize() would. */
void
zm_decimal_sum_send(const ZmDecimalSum *sum, StringInfo buf)
{
	int first = 0;
	int end = sum->nplaces + CARRY_DIGITS;
	int16 *digits = palloc(end * sizeof(int16));
	bool negative = !carry_places(sum, 1, digits);

	if (negative)
		carry_places(sum, -1, digits);
	while (first < end && digits[first] == 0)
		first++;
	while (end > first && digits[end - 1] == 0)
		end--;

	pq_sendint32(buf, end - first);
	pq_sendint32(buf, first < end ? sum->weight + CARRY_DIGITS - first : 0);
	pq_sendint32(buf, negative ? ZM_DECIMAL_NEGATIVE : 0);
	pq_sendint32(buf, sum->scale);
	for (int i = first; i < end; i++)
		pq_sendint16(buf, digits[i]);
	pfree(digits);
}
