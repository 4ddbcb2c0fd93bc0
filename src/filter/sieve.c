/*
 * sieve.c
 *	  A join filter against a page's rows.
 */
#include "postgres.h"

#include "filter/keyset.h"
#include "key/bloom.h"
#include "key/narrow.h"

/* What the loops over rows need of a set and a column */
typedef struct Sieve
{
	const uint64 *words;
	uint32 nwords;
	int sparse_shift;
	uint64 lo;
	uint64 span;
	ZmKeySource *source;
	const ZmBatch *batch;
	AttrNumber attnum;
} Sieve;

static inline bool
key_in_bounds(const void *arg, int64 key)
{
	const Sieve *sieve = arg;

	return (uint64) key - sieve->lo <= sieve->span;
}

/* Keys out of bounds go to the spare bit, which is clear. */
static inline bool
key_in_bitmap(const void *arg, int64 key)
{
	const Sieve *sieve = arg;

	return zm_bit_is_set(sieve->words,
						 Min((uint64) key - sieve->lo, sieve->span + 1));
}

static pg_attribute_always_inline bool
key_in_bloom(const void *arg, int64 key)
{
	const Sieve *sieve = arg;

	if (sieve->sparse_shift > 0)
		return zm_bit_is_set(sieve->words,
							 zm_scatter(key, sieve->sparse_shift));
	return zm_bloom_may_contain(sieve->words, sieve->nwords, zm_hash_key(key));
}

static pg_attribute_always_inline bool
text_in_bloom(const void *sieve, const char *stored)
{
	return key_in_bloom(sieve,
						zm_key_of_string(zm_string_of(ZM_ENCODING_TEXT, stored),
										 true));
}

static inline bool
value_in_bloom(const void *arg, const char *stored)
{
	const Sieve *sieve = arg;
	ZmEncoding encoding = sieve->source->encoding;

	return key_in_bloom(sieve,
						encoding == ZM_ENCODING_NONE ?
							zm_key_of_other(sieve->source,
											zm_batch_datum(sieve->batch,
														   sieve->attnum,
														   stored)) :
							zm_key_of_string(zm_string_of(encoding, stored),
											 true));
}

/* Narrow a selection to the rows that may find a match. */
int
zm_keyset_select(const ZmKeySet *set, ZmKeySource *source, ZmBatch *batch,
				 AttrNumber attnum, ZmRow *rows, int n)
{
	ZmEncoding encoding = source->encoding;
	uint64 lo = (uint64) set->bounds.range.lo;
	Sieve sieve = {set->words,
				   set->nwords,
				   set->sparse_shift,
				   lo,
				   (uint64) set->bounds.range.hi - lo,
				   source,
				   batch,
				   attnum};

	if (set->kind == ZM_KEYSET_EMPTY)
		return 0;
	if (set->kind == ZM_KEYSET_BITMAP)
		return zm_narrow_by_key(batch,
								attnum,
								encoding,
								rows,
								n,
								key_in_bitmap,
								&sieve);
	if (set->kind == ZM_KEYSET_BOUNDS)
		return zm_encoding_has_keys(encoding) ?
				   zm_narrow_by_key(batch,
									attnum,
									encoding,
									rows,
									n,
									key_in_bounds,
									&sieve) :
				   zm_batch_locate_values(batch, attnum, rows, n, rows);
	if (zm_encoding_has_keys(encoding))
		return zm_narrow_by_key(batch,
								attnum,
								encoding,
								rows,
								n,
								key_in_bloom,
								&sieve);
	if (encoding == ZM_ENCODING_TEXT)
		return zm_narrow_by_stored(batch,
								   attnum,
								   rows,
								   n,
								   text_in_bloom,
								   &sieve);
	return zm_narrow_by_stored(batch, attnum, rows, n, value_in_bloom, &sieve);
}
