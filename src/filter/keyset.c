/*
 * keyset.c
 *	  The keys of a join's build side, collected and then made into a filter.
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
#include "key/narrow.h"

#define INITIAL_CAPACITY 128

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

static bool
has_integer_keys(ZmEncoding encoding)
{
	return encoding != ZM_ENCODING_NONE && !zm_encoding_is_string(encoding);
}

static void
start_bounds(ZmKeyBounds *bounds)
{
	memset(bounds, 0, sizeof(ZmKeyBounds));
	memset(bounds->strings.min, 0xFF, ZM_BOUND_BYTES);
	bounds->range = ZM_RANGE_EMPTY;
}

static void
widen_string_bounds(ZmStringBounds *bounds, const uint8 *min, const uint8 *max)
{
	if (memcmp(min, bounds->min, ZM_BOUND_BYTES) < 0)
		memcpy(bounds->min, min, ZM_BOUND_BYTES);
	if (memcmp(max, bounds->max, ZM_BOUND_BYTES) > 0)
		memcpy(bounds->max, max, ZM_BOUND_BYTES);
}

ZmKeyList *
zm_keylist_create(void)
{
	ZmKeyList *list = palloc(zm_keylist_size(INITIAL_CAPACITY));

	start_bounds(&list->bounds);
	list->overflowed = false;
	list->nkeys = list->nprefixes = 0;
	list->capacity = INITIAL_CAPACITY;
	return list;
}

static int64
key_of_other(ZmKeySource *source, Datum value)
{
	return DatumGetUInt32(
		FunctionCall1Coll(&source->hash, source->collation, value));
}

/* Codes and other short strings take no branch on their length. */
static pg_attribute_always_inline int64
key_of_string(ZmString string, bool located)
{
	if (unlikely(string.length > 8))
		return (int64) zm_hash_string(string);
	return (int64) (located ? zm_batch_word(string) : zm_string_word(string));
}

static inline uint64
sparse_bit(int64 key, int shift)
{
	return (uint64) key * UINT64CONST(0x9E3779B97F4A7C15) >> shift;
}

static int64
note_string(ZmKeyList *list, ZmString string)
{
	ZmPrefix prefix;

	zm_bound_of_string(prefix, string);
	widen_string_bounds(&list->bounds.strings, prefix, prefix);
	zm_bit_set(list->bounds.hash_bits,
			   zm_summary_hash_bit(zm_hash_string(string)));
	if (list->nprefixes < ZM_KEYLIST_PREFIXES)
		memcpy(list->prefixes[list->nprefixes], prefix, ZM_BOUND_BYTES);
	list->nprefixes += list->nprefixes <= ZM_KEYLIST_PREFIXES;
	return key_of_string(string, false);
}

/*
 * Add a value that is not NULL.  The list may move, but stays in its own memory
 * context and within "limit" bytes.
 */
ZmKeyList *
zm_keylist_add(ZmKeyList *list, ZmKeySource *source, Datum value, Size limit)
{
	int64 key;

	if (source->encoding == ZM_ENCODING_NONE)
		key = key_of_other(source, value);
	else if (zm_encoding_is_string(source->encoding))
		key = note_string(list,
						  zm_value_of_datum(source->encoding, value).string);
	else
		key = zm_value_of_datum(source->encoding, value).key;

	list->bounds.count++;
	list->bounds.range = zm_range_hull(list->bounds.range, (ZmRange){key, key});
	if (list->overflowed ||
		(list->nkeys > 0 && list->keys[list->nkeys - 1] == key))
		return list;

	if (list->nkeys == list->capacity)
	{
		Size most = Min(limit, MaxAllocSize / 2) / sizeof(int64);

		list->capacity = (uint32) Min((Size) list->capacity * 4, most);
		list->overflowed = list->capacity <= list->nkeys;
		if (list->overflowed)
			list->capacity = list->nkeys = 0;
		list = repalloc(list, zm_keylist_size(list->capacity));
	}
	if (!list->overflowed)
		list->keys[list->nkeys++] = key;
	return list;
}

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

	start_bounds(bounds);
	for (int i = 0; i < list_length(lists); i++)
	{
		const ZmKeyList *list = list_nth(lists, i);
		const ZmKeyBounds *part = &list->bounds;

		bounds->count += part->count;
		bounds->range = zm_range_hull(bounds->range, part->range);
		widen_string_bounds(&bounds->strings,
							part->strings.min,
							part->strings.max);
		for (int word = 0; word < ZM_BITMAP_BITS / 64; word++)
			bounds->hash_bits[word] |= part->hash_bits[word];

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
	else if (has_integer_keys(encoding) && span / BITS_PER_BYTE < limit &&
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
			zm_bit_set(set->words, sparse_bit(key, set->sparse_shift));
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

	if (has_integer_keys(encoding) && shape.nwords > 0)
		ranges = ranges_of(lists, nkeys, shape.bounds.range);
	else if (has_integer_keys(encoding))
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
	return has_integer_keys(encoding) ? zm_summary_overlaps(summary, &ranges) :
										overlaps_strings(set, summary);
}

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
							 sparse_bit(key, sieve->sparse_shift));
	return zm_bloom_may_contain(sieve->words, sieve->nwords, zm_hash_key(key));
}

static pg_attribute_always_inline bool
text_in_bloom(const void *sieve, const char *stored)
{
	return key_in_bloom(sieve,
						key_of_string(zm_string_of(ZM_ENCODING_TEXT, stored),
									  true));
}

static inline bool
value_in_bloom(const void *arg, const char *stored)
{
	const Sieve *sieve = arg;
	ZmEncoding encoding = sieve->source->encoding;

	return key_in_bloom(sieve,
						encoding == ZM_ENCODING_NONE ?
							key_of_other(sieve->source,
										 zm_batch_datum(sieve->batch,
														sieve->attnum,
														stored)) :
							key_of_string(zm_string_of(encoding, stored),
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
		return has_integer_keys(encoding) ?
				   zm_narrow_by_key(batch,
									attnum,
									encoding,
									rows,
									n,
									key_in_bounds,
									&sieve) :
				   zm_batch_locate_values(batch, attnum, rows, n, rows);
	if (has_integer_keys(encoding))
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

const char *
zm_keyset_kind_name(ZmKeySetKind kind)
{
	static const char *const names[] = {"empty", "bitmap", "bloom", "bounds"};

	return names[kind];
}
