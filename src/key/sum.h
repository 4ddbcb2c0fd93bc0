/*
 * sum.h
 *	  Exact sums of numeric values, straight from their stored bytes.
 */
#ifndef ZM_SUM_H
#define ZM_SUM_H

#include "lib/stringinfo.h"

#include "key/batch.h"

#define ZM_PILES 32
#define ZM_PILE_DIGITS (ZM_BATCH_LEAD / (int) sizeof(int16))

/* Terms of one shape, added digit by digit */
typedef struct ZmPile
{
	uint32 totals[ZM_PILE_DIGITS]; /* only the last "ndigits" mean anything */
	uint32 shape;				   /* zero if the pile is not in use */
	int32 weight;
	int32 ndigits;
	int32 sign;
} ZmPile;

/* All zeroes is the empty sum. */
typedef struct ZmDecimalSum
{
	int64 *places; /* a total per digit position, not carried */
	ZmPile *piles; /* more to add to those, or NULL */
	int32 room;	   /* located terms until the piles must be emptied */
	int32 nplaces;
	int16 weight; /* of places[0] */
	int16 scale;  /* largest among the terms */
	bool nan;
	bool pinf;
	bool ninf;
} ZmDecimalSum;

extern int zm_decimal_sum_add(ZmDecimalSum *sum, const char *stored,
							  MemoryContext context);
extern void zm_decimal_sum_add_scaled(ZmDecimalSum *sum, int128 value,
									  int scale, MemoryContext context);
extern bool zm_decimal_sum_to_scaled(ZmDecimalSum *sum, int64 *value);
extern void zm_decimal_sum_send(ZmDecimalSum *sum, StringInfo buf);

/* A short numeric's headers, with all scales alike.  Never zero. */
static inline uint32
zm_shape_of(const char *stored)
{
	return (uint32) (uint8) *stored << 16 | zm_load16(VARDATA_1B(stored)) |
		   ZM_DECIMAL_SHORT_SCALE;
}

/*
 * The product's top five bits are made of the sign and the low two bits of the
 * weight and of the length, so that a column's shapes seldom collide.
 */
static inline ZmPile *
zm_pile_of(const ZmDecimalSum *sum, uint32 shape)
{
	return &sum->piles[shape * ((1U << 27) | (1U << 16) | (1U << 12)) >> 27];
}

/* As zm_decimal_sum_add(), but faster, for a value that a batch has located */
static pg_attribute_always_inline int
zm_decimal_sum_add_located(ZmDecimalSum *sum, const char *stored,
						   MemoryContext context)
{
	uint32 shape = zm_shape_of(stored);
	int scale = (zm_load16(VARDATA_1B(stored)) & ZM_DECIMAL_SHORT_SCALE) >>
				ZM_DECIMAL_SCALE_SHIFT;
	uint16 digits[ZM_PILE_DIGITS];
	ZmPile *pile;

	if (unlikely(--sum->room < 0))
		return zm_decimal_sum_add(sum, stored, context);
	pile = zm_pile_of(sum, shape);
	if (unlikely(pile->shape != shape || scale > sum->scale))
		return zm_decimal_sum_add(sum, stored, context);

	memcpy(digits,
		   stored + VARSIZE_1B(stored) - sizeof(digits),
		   sizeof(digits));
	for (int i = 0; i < ZM_PILE_DIGITS; i++)
		pile->totals[i] += digits[i];
	return scale;
}

#endif
