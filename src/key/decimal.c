/*
 * decimal.c
 *	  Numeric values and their keys, straight from their stored bytes.
 */
#include "postgres.h"

#include "utils/fmgrprotos.h"

#include "key/decimal.h"

#define SMALLEST_EXACT_KEY (INT64CONST(1000000000000) << 1)
#define LARGEST_EXACT_KEY \
	(INT64CONST(255) << ZM_DECIMAL_KEY_SHIFT | INT64CONST(9999999999999999) \
												   << 1)

/* Describe value / 10000^fraction, with "digits" as the storage. */
ZmDecimal
zm_decimal_of_integer(int128 value, int fraction,
					  int16 digits[ZM_INT128_DIGITS])
{
	ZmDecimal decimal = {.negative = value < 0};
	uint128 rest = value < 0 ? -(uint128) value : (uint128) value;
	int first = ZM_INT128_DIGITS;
	int end = ZM_INT128_DIGITS;

	for (; rest != 0; rest /= ZM_DECIMAL_BASE)
		digits[--first] = (int16) (rest % ZM_DECIMAL_BASE);
	while (end > first && digits[end - 1] == 0)
		end--;

	decimal.weight = ZM_INT128_DIGITS - 1 - first - fraction;
	decimal.digits = (const char *) (digits + first);
	decimal.ndigits = end - first;
	return decimal;
}

int64
zm_decimal_key_of_integer(int64 value)
{
	int16 digits[ZM_INT128_DIGITS];
	ZmDecimal decimal = zm_decimal_of_integer(value, 0, digits);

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
