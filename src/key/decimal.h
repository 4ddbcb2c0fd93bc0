/*
 * decimal.h
 *	  Numeric values and their keys, straight from their stored bytes.
 */
#ifndef ZM_DECIMAL_H
#define ZM_DECIMAL_H

#include "compat/compat.h"

/* numeric's storage format, which numeric.c keeps to itself */
#define ZM_DECIMAL_BASE 10000
#define ZM_DECIMAL_FORM_MASK 0xC000
#define ZM_DECIMAL_NEGATIVE 0x4000
#define ZM_DECIMAL_SHORT 0x8000
#define ZM_DECIMAL_NAN 0xC000
#define ZM_DECIMAL_PINF 0xD000
#define ZM_DECIMAL_NINF 0xF000

/* The rest of a short header */
#define ZM_DECIMAL_SHORT_NEGATIVE 0x2000
#define ZM_DECIMAL_SHORT_SCALE 0x1F80
#define ZM_DECIMAL_SCALE_SHIFT 7

/* Digits that hold any int128 */
#define ZM_INT128_DIGITS 10

#define ZM_DECIMAL_KEY_NAN (PG_INT64_MAX - 1)
#define ZM_DECIMAL_KEY_INFINITY (PG_INT64_MAX - 3)

typedef struct ZmDecimal
{
	int special; /* ZM_DECIMAL_NAN, _PINF, _NINF, or zero */
	bool negative;
	int weight; /* of the first digit, as a power of the base */
	int scale;	/* decimal places displayed */
	int ndigits;
	const char *digits; /* int16 each, not aligned */
} ZmDecimal;

extern ZmDecimal zm_decimal_of_integer(int128 value, int fraction,
									   int16 digits[ZM_INT128_DIGITS]);
extern int64 zm_decimal_key_of_integer(int64 value);
extern Datum zm_decimal_of_key(int64 key, bool round_up);

static inline uint16
zm_load16(const char *data)
{
	uint16 word;

	memcpy(&word, data, sizeof(word));
	return word;
}

static inline int
zm_decimal_digit(const ZmDecimal *decimal, int i)
{
	return zm_load16(decimal->digits + i * sizeof(int16));
}

/* Take apart the payload of a numeric varlena. */
static pg_attribute_always_inline ZmDecimal
zm_decimal_parse(const char *data, int length)
{
	ZmDecimal decimal = {0};
	uint16 header = zm_load16(data);
	int skip = sizeof(uint16);

	if (likely((header & ZM_DECIMAL_FORM_MASK) == ZM_DECIMAL_SHORT))
	{
		decimal.negative = (header & ZM_DECIMAL_SHORT_NEGATIVE) != 0;
		decimal.scale = (header & ZM_DECIMAL_SHORT_SCALE) >>
						ZM_DECIMAL_SCALE_SHIFT;
		decimal.weight = (header & 0x3F) - (header & 0x40);
	}
	else if ((header & ZM_DECIMAL_FORM_MASK) == ZM_DECIMAL_NAN)
	{
		decimal.special = header & ZM_DECIMAL_NINF;
		return decimal;
	}
	else
	{
		decimal.weight = (int16) zm_load16(data + skip);
		skip += sizeof(int16);
		decimal.negative = (header & ZM_DECIMAL_NEGATIVE) != 0;
		decimal.scale = header & 0x3FFF;
	}
	decimal.digits = data + skip;
	decimal.ndigits = (length - skip) >> 1;
	return decimal;
}

/*
 * A key is the sign, 8 bits of weight, the first four base-10000 digits in 54
 * bits, and a last bit that is set if anything was cut off.  So an even key
 * stands for one value, and an odd one for those between its neighbours.
 */
#define ZM_DECIMAL_KEY_BIAS 128
#define ZM_DECIMAL_KEY_SHIFT 55

static pg_attribute_always_inline int64
zm_decimal_key(const ZmDecimal *decimal)
{
	int64 exponent = decimal->weight + ZM_DECIMAL_KEY_BIAS;
	int64 lead;
	int64 key;

	if (unlikely(decimal->ndigits == 0))
	{
		if (decimal->special == ZM_DECIMAL_NAN)
			return ZM_DECIMAL_KEY_NAN;
		if (decimal->special == ZM_DECIMAL_PINF)
			return ZM_DECIMAL_KEY_INFINITY;
		return decimal->special ? -ZM_DECIMAL_KEY_INFINITY : 0;
	}

	lead = zm_decimal_digit(decimal, 0) * INT64CONST(1000000000000);
	if (decimal->ndigits > 1)
		lead += zm_decimal_digit(decimal, 1) * INT64CONST(100000000);
	if (decimal->ndigits > 2)
		lead += zm_decimal_digit(decimal, 2) * INT64CONST(10000);
	if (decimal->ndigits > 3)
		lead += zm_decimal_digit(decimal, 3);

	if (unlikely(exponent < 0))
		key = 1;
	else if (unlikely(exponent > 255))
		key = ZM_DECIMAL_KEY_INFINITY - 1;
	else
		key = exponent << ZM_DECIMAL_KEY_SHIFT | lead << 1 |
			  (decimal->ndigits > 4);
	return decimal->negative ? -key : key;
}

#endif
