/*
 * keyset.c
 *	  A filter made of the keys of a join's build side.
 *
 * Rows are tested against an exact bitmap if the keys are dense integers, and
 * otherwise against a bloom filter.  Neither can be tested against a summary,
 * and a min and max fail on keys like {1, 2, 1000000}, so zones are tested
 * against a list of key ranges.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

#include "filter/keyset.h"
#include "key/bloom.h"

/* Up to this many keys are each a range; more are put into as many buckets. */
#define MAX_RANGES 4096

/* A bitmap may take this much room per key, or this much in all. */
#define BITMAP_BITS_PER_KEY 64
#define BITMAP_BITS_ANYWAY (1 << 19)

/*
 * Up to this many keys, a bloom filter sets one bit for each, among so many
 * that few others pass.  That takes half the instructions to test.
 */
#define SPARSE_MAX_KEYS 4096
#define SPARSE_BITS_PER_KEY 256

/* Ranges that hold every key, and are not too many */
static ZmRanges
ranges_of(List *lists, uint64 nkeys, ZmRange hull)
{
	uint64 span = (uint64) hull.hi - (uint64) hull.lo;
	ZmRange *buckets = NULL;
	ZmRanges ranges = {0};
	int shift = 0;

	if (nkeys > MAX_RANGES)
	{
		while (span >> shift >= MAX_RANGES)
			shift++;
		buckets = palloc(MAX_RANGES * sizeof(ZmRange));
		for (int i = 0; i < MAX_RANGES; i++)
			buckets[i] = ZM_RANGE_EMPTY;
	}

	for (int i = 0; i < list_length(lists); i++)
	{
		const ZmKeyList *list = list_nth(lists, i);

		for (uint32 j = 0; j < list->nkeys; j++)
		{
			int64 key = list->keys[j];
			uint64 bucket = ((uint64) key - (uint64) hull.lo) >> shift;

			if (buckets == NULL)
				zm_ranges_add(&ranges, key, key);
			else
				buckets[bucket] = zm_range_hull(buckets[bucket],
												(ZmRange){key, key});
		}
	}

	for (int i = 0; i < MAX_RANGES && buckets != NULL; i++)
		zm_ranges_add(&ranges, buckets[i].lo, buckets[i].hi);
	zm_ranges_normalize(&ranges);
	return ranges;
}

/* Dense enough for a bitmap? */
bool
zm_keys_are_dense(double nkeys, double span)
{
	return span < Max(nkeys * BITMAP_BITS_PER_KEY, BITMAP_BITS_ANYWAY);
}

/* Fill in the header from the lists.  Returns how many keys they keep. */
static uint64
choose_shape(ZmKeySet *set, ZmEncoding encoding, List *lists, Size limit)
{
	ZmKeyBounds *bounds = &set->bounds;
	bool overflowed = false;
	bool all_prefixes = true;
	uint64 nkeys = 0;
	uint64 span;

	zm_key_bounds_start(bounds);
	for (int i = 0; i < list_length(lists); i++)
	{
		const ZmKeyList *list = list_nth(lists, i);

		zm_key_bounds_add(bounds, &list->bounds);
		nkeys += list->nkeys;
		overflowed |= list->overflowed;
		set->nprefixes += list->nprefixes;
		all_prefixes &= list->nprefixes <= ZM_KEYLIST_PREFIXES;
	}
	if (!all_prefixes)
		set->nprefixes = 0;

	span = (uint64) bounds->range.hi - (uint64) bounds->range.lo;
	if (bounds->count == 0)
		set->kind = ZM_KEYSET_EMPTY;
	else if (overflowed || zm_bloom_words(nkeys) * sizeof(uint64) > limit)
		set->kind = ZM_KEYSET_BOUNDS;
	else if (zm_encoding_has_keys(encoding) && span / BITS_PER_BYTE < limit &&
			 zm_keys_are_dense((double) nkeys, (double) span))
	{
		set->kind = ZM_KEYSET_BITMAP;
		set->nwords = (uint32) ((span + 1) / 64 + 1); /* with a spare bit */
	}
	else
	{
		uint64 sparse_bits = pg_nextpower2_64(nkeys * SPARSE_BITS_PER_KEY);

		set->kind = ZM_KEYSET_BLOOM;
		set->nwords = zm_bloom_words(nkeys);
		if (nkeys <= SPARSE_MAX_KEYS && sparse_bits / BITS_PER_BYTE <= limit)
		{
			set->nwords = (uint32) (sparse_bits / 64);
			set->sparse_shift = 64 - pg_leftmost_one_pos64(sparse_bits);
		}
	}
	return nkeys;
}

static int
compare_prefixes(const void *a, const void *b)
{
	return memcmp(a, b, ZM_BOUND_BYTES);
}

static void
add_keys(ZmKeySet *set, const ZmKeyList *list)
{
	for (uint32 i = 0; i < list->nkeys; i++)
	{
		int64 key = list->keys[i];

		if (set->kind == ZM_KEYSET_BITMAP)
			zm_bit_set(set->words,
					   (uint64) key - (uint64) set->bounds.range.lo);
		else if (set->sparse_shift > 0)
			zm_bit_set(set->words, zm_scatter(key, set->sparse_shift));
		else
			zm_bloom_add(set->words, set->nwords, zm_hash_key(key));
	}
}

/* Make a filter of all the lists' keys, with at most "limit" bytes of bits. */
ZmKeySet *
zm_keyset_build(ZmEncoding encoding, List *lists, Size limit)
{
	ZmKeySet shape = {0};
	uint64 nkeys =
		choose_shape(&shape, encoding, lists, Min(limit, MaxAllocSize / 2));
	ZmRanges ranges = {0};
	ZmKeySet *set;
	char *tail;

	if (zm_encoding_has_keys(encoding) && shape.nwords > 0)
		ranges = ranges_of(lists, nkeys, shape.bounds.range);
	else if (zm_encoding_has_keys(encoding))
		zm_ranges_add(&ranges, shape.bounds.range.lo, shape.bounds.range.hi);

	shape.nranges = ranges.count;
	shape.size = offsetof(ZmKeySet, words) + shape.nwords * sizeof(uint64) +
				 shape.nranges * sizeof(ZmRange) +
				 shape.nprefixes * sizeof(ZmPrefix);
	set = palloc0(shape.size);
	*set = shape;
	tail = (char *) (set->words + set->nwords);
	if (ranges.count > 0)
		memcpy(tail, ranges.items, ranges.count * sizeof(ZmRange));

	for (int i = 0; i < list_length(lists); i++)
	{
		const ZmKeyList *list = list_nth(lists, i);

		CHECK_FOR_INTERRUPTS();
		if (set->nwords > 0)
			add_keys(set, list);
		if (set->nprefixes > 0)
		{
			memcpy(tail, list->prefixes, list->nprefixes * sizeof(ZmPrefix));
			tail += list->nprefixes * sizeof(ZmPrefix);
		}
	}
	set->distinct = set->kind == ZM_KEYSET_BITMAP &&
					pg_popcount((const char *) set->words,
								(int) (set->nwords * sizeof(uint64))) ==
						set->bounds.count;
	qsort(set->words + set->nwords,
		  set->nprefixes,
		  sizeof(ZmPrefix),
		  compare_prefixes);
	return set;
}

static bool
overlaps_strings(const ZmKeySet *set, const ZmSummary *summary)
{
	const ZmPrefix *prefixes = (const ZmPrefix *) (set->words + set->nwords);
	ZmStringBounds bounds;
	uint64 shared_bits = 0;

	for (int word = 0; word < ZM_BITMAP_BITS / 64; word++)
		shared_bits |= summary->bitmap[word] & set->bounds.hash_bits[word];
	zm_summary_string_bounds(summary, &bounds);
	if (shared_bits == 0 ||
		compare_prefixes(set->bounds.strings.min, bounds.max) > 0 ||
		compare_prefixes(set->bounds.strings.max, bounds.min) < 0)
		return false;

	for (uint32 i = 0; i < set->nprefixes; i++)
	{
		if (compare_prefixes(prefixes[i], bounds.min) >= 0)
			return compare_prefixes(prefixes[i], bounds.max) <= 0;
	}
	return true;
}

/* May rows with this summary, of a column with this encoding, find a match? */
bool
zm_keyset_overlaps(const ZmKeySet *set, ZmEncoding encoding,
				   const ZmSummary *summary)
{
	ZmRanges ranges = {.count = (int) set->nranges,
					   .items = (ZmRange *)
						   unconstify(uint64 *, set->words + set->nwords)};

	if (set->kind == ZM_KEYSET_EMPTY)
		return false;
	if (!zm_summary_has(summary, ZM_SUMMARY_KNOWN) ||
		encoding == ZM_ENCODING_NONE)
		return true;
	if (!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return false;
	return zm_encoding_has_keys(encoding) ?
			   zm_summary_overlaps(summary, &ranges) :
			   overlaps_strings(set, summary);
}

const char *
zm_keyset_kind_name(ZmKeySetKind kind)
{
	static const char *const names[] = {"empty", "bitmap", "bloom", "bounds"};

	return names[kind];
}
