/*
 * sum.c
 *	  Exact sums of numeric values, straight from their stored bytes.
 *
 * A sum keeps one int64 per digit position and carries only when it is read.
 * That takes 10^14 terms to overflow, more than a table can hold.
 *
 * Taking a term apart costs more than adding it, and a column's values come in
 * few shapes: a length, a sign and a weight.  So a long sum keeps a pile for
 * each shape, adds the digits of a term to its pile unparsed, and moves the
 * piles to their positions now and then.
 */
#include "postgres.h"

#include "libpq/pqformat.h"

#include "key/sum.h"

/* Base-10000 digits that hold any carry out of an int64 */
#define CARRY_DIGITS 5

/* A sum gets its piles after this many terms, which keeps short ones small. */
#define TERMS_BEFORE_PILES 256

/* Terms that cannot overflow a pile */
#define PILE_ROOM ((int32) (PG_UINT32_MAX / ZM_DECIMAL_BASE))

static const int powers_of_ten[] = {1, 10, 100, 1000};

/* Make room for a term of this weight and length. */
static void
reserve_places(ZmDecimalSum *sum, int weight, int ndigits,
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
	sum->weight = (int16) top;
	sum->nplaces = top - end;
}

static pg_attribute_always_inline void
add_term(ZmDecimalSum *sum, const ZmDecimal *term, MemoryContext context)
{
	int64 sign = term->negative ? -1 : 1;

	sum->scale = (int16) Max(sum->scale, term->scale);
	if (term->ndigits == 0)
	{
		sum->nan |= term->special == ZM_DECIMAL_NAN;
		sum->pinf |= term->special == ZM_DECIMAL_PINF;
		sum->ninf |= term->special == ZM_DECIMAL_NINF;
		return;
	}
	if (term->weight > sum->weight ||
		sum->weight - term->weight + term->ndigits > sum->nplaces)
		reserve_places(sum, term->weight, term->ndigits, context);

	Assert(sum->places != NULL);
	for (int i = 0; i < term->ndigits; i++)
		sum->places[sum->weight - term->weight + i] += sign *
													   zm_decimal_digit(term,
																		i);
}

/* The term that started a pile has made room for it. */
static pg_noinline void
empty_piles(ZmDecimalSum *sum)
{
	if (sum->piles == NULL)
		return;

	for (ZmPile *pile = sum->piles; pile < sum->piles + ZM_PILES; pile++)
	{
		const uint32 *totals = pile->totals + ZM_PILE_DIGITS - pile->ndigits;

		for (int i = 0; i < pile->ndigits; i++)
			sum->places[sum->weight - pile->weight + i] += (int64) pile->sign *
														   totals[i];
		memset(pile->totals, 0, sizeof(pile->totals));
	}
	sum->room = PILE_ROOM;
}

/* The first shape to come to a pile keeps it. */
static void
start_pile(ZmDecimalSum *sum, const char *stored, const ZmDecimal *term)
{
	uint32 shape = zm_shape_of(stored);
	ZmPile *pile = zm_pile_of(sum, shape);

	if (pile->shape == 0 && zm_is_short(stored) &&
		term->ndigits <= ZM_PILE_DIGITS &&
		(zm_load16(VARDATA_1B(stored)) & ZM_DECIMAL_FORM_MASK) ==
			ZM_DECIMAL_SHORT)
		*pile = (ZmPile){.shape = shape,
						 .sign = term->negative ? -1 : 1,
						 .weight = term->weight,
						 .ndigits = term->ndigits};
}

/*
 * Add a stored numeric, and return its scale.  The sum grows in "context", and
 * a toasted value is expanded into the current one.
 */
int
zm_decimal_sum_add(ZmDecimalSum *sum, const char *stored, MemoryContext context)
{
	ZmDecimal term = zm_decimal_of(stored);

	add_term(sum, &term, context);

	/* With no piles there is no room, and each located term makes it less. */
	if (sum->piles == NULL && sum->room < -TERMS_BEFORE_PILES)
		sum->piles = MemoryContextAllocZero(context, ZM_PILES * sizeof(ZmPile));
	if (sum->piles != NULL)
	{
		if (sum->room < 0)
			empty_piles(sum);
		start_pile(sum, stored, &term);
	}
	return term.scale;
}

/* Add value / 10^scale. */
void
zm_decimal_sum_add_scaled(ZmDecimalSum *sum, int128 value, int scale,
						  MemoryContext context)
{
	int16 digits[ZM_INT128_DIGITS];
	int fraction = (scale + 3) / 4;
	ZmDecimal term =
		zm_decimal_of_integer(value * powers_of_ten[fraction * 4 - scale],
							  fraction,
							  digits);

	term.scale = scale;
	add_term(sum, &term, context);
}

/* The sum times 10^scale, if that is finite and fits. */
bool
zm_decimal_sum_to_scaled(ZmDecimalSum *sum, int64 *value)
{
	const int128 limit = (int128) 1 << 100;
	int fraction = (sum->scale + 3) / 4;
	int128 total = 0;

	if (sum->nan || sum->pinf || sum->ninf)
		return false;

	empty_piles(sum);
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
zm_decimal_sum_send(ZmDecimalSum *sum, StringInfo buf)
{
	int first = 0;
	int end = sum->nplaces + CARRY_DIGITS;
	int16 *digits = palloc(end * sizeof(int16));
	bool negative;

	empty_piles(sum);
	negative = !carry_places(sum, 1, digits);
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
