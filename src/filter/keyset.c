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
#include "utils/memutils.h"

#include "filter/keyset.h"
#include "key/bloom.h"

#define INITIAL_CAPACITY 128

/* Up to this many keys are each a range; more are put into as many buckets. */
#define MAX_RANGES 4096

/* A bitmap may take this much room per key, or this much in all. */
#define BITMAP_BITS_PER_KEY 64
#define BITMAP_BITS_ANYWAY (1 << 19)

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

static uint64
hash_datum(ZmKeySource *source, Datum value)
{
	return zm_hash_key(DatumGetUInt32(
		FunctionCall1Coll(&source->hash, source->collation, value)));
}

/*
 * For the bloom filter.  Codes and other short keys take no branch on length.
 */
static pg_attribute_always_inline uint64
hash_string(ZmString string, bool located)
{
	if (string.length > 8)
		return zm_hash_string(string);
	return zm_hash_key(located ? zm_batch_word(string) :
								 zm_string_word(string));
}

static uint64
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
	return hash_string(string, false);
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
		key = (int64) hash_datum(source, value);
	else if (zm_encoding_is_string(source->encoding))
		key = (int64)
			note_string(list,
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
			 span < Max(nkeys * BITMAP_BITS_PER_KEY, BITMAP_BITS_ANYWAY))
	{
		set->kind = ZM_KEYSET_BITMAP;
		set->nwords = (uint32) (span / 64 + 1);
	}
	else
	{
		set->kind = ZM_KEYSET_BLOOM;
		set->nwords = zm_bloom_words(nkeys);
	}
	return nkeys;
}

static int
compare_prefixes(const void *a, const void *b)
{
	return memcmp(a, b, ZM_BOUND_BYTES);
}

static void
add_keys(ZmKeySet *set, ZmEncoding encoding, const ZmKeyList *list)
{
	bool hashed = !has_integer_keys(encoding);

	for (uint32 i = 0; i < list->nkeys; i++)
	{
		uint64 key = (uint64) list->keys[i];

		if (set->kind == ZM_KEYSET_BITMAP)
			zm_bit_set(set->words, key - (uint64) set->bounds.range.lo);
		else
			zm_bloom_add(set->words,
						 set->nwords,
						 hashed ? key : zm_hash_key(key));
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
			add_keys(set, encoding, list);
		if (set->nprefixes > 0)
		{
			memcpy(tail, list->prefixes, list->nprefixes * sizeof(ZmPrefix));
			tail += list->nprefixes * sizeof(ZmPrefix);
		}
	}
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

static pg_attribute_always_inline int
select_integers(const ZmKeySet *set, ZmKeySetKind kind, const int64 *keys,
				ZmRow *rows, int n)
{
	uint64 lo = (uint64) set->bounds.range.lo;
	uint64 span = (uint64) set->bounds.range.hi - lo;
	int count = 0;

	for (int i = 0; i < n; i++)
	{
		uint64 distance = (uint64) keys[i] - lo;
		bool passes = distance <= span;

		if (kind == ZM_KEYSET_BITMAP)
			passes &= zm_bit_is_set(set->words, Min(distance, span));
		else if (kind == ZM_KEYSET_BLOOM)
			passes &= zm_bloom_may_contain(set->words,
										   set->nwords,
										   zm_hash_key(keys[i]));
		rows[count] = rows[i];
		count += passes;
	}
	return count;
}

static pg_attribute_always_inline int
select_hashed(const ZmKeySet *set, ZmKeySource *source, ZmEncoding encoding,
			  const ZmBatch *batch, AttrNumber attnum, ZmRow *rows, int n)
{
	const char **stored = batch->stored;
	uint32 nwords = set->nwords;
	int count = 0;

	for (int i = 0; i < n; i++)
	{
		uint64 hash = encoding == ZM_ENCODING_NONE ?
						  hash_datum(source,
									 zm_batch_datum(batch, attnum, stored[i])) :
						  hash_string(zm_string_of(encoding, stored[i]), true);

		rows[count] = rows[i];
		count += zm_bloom_may_contain(set->words, nwords, hash);
	}
	return count;
}

/* Narrow a selection to the rows that may find a match. */
int
zm_keyset_select(const ZmKeySet *set, ZmKeySource *source, ZmBatch *batch,
				 AttrNumber attnum, ZmRow *rows, int n)
{
	ZmEncoding encoding = source->encoding;

	if (set->kind == ZM_KEYSET_EMPTY)
		return 0;
	n = zm_batch_locate_values(batch, attnum, rows, n, rows);

	if (has_integer_keys(encoding))
	{
		zm_keys_of(encoding, batch->stored, n, batch->keys);
		if (set->kind == ZM_KEYSET_BITMAP)
			return select_integers(set, ZM_KEYSET_BITMAP, batch->keys, rows, n);
		return select_integers(set, set->kind, batch->keys, rows, n);
	}
	if (set->kind == ZM_KEYSET_BOUNDS)
		return n;

	if (encoding == ZM_ENCODING_TEXT)
		return select_hashed(set,
							 source,
							 ZM_ENCODING_TEXT,
							 batch,
							 attnum,
							 rows,
							 n);
	return select_hashed(set, source, encoding, batch, attnum, rows, n);
}

const char *
zm_keyset_kind_name(ZmKeySetKind kind)
{
	static const char *const names[] = {"empty", "bitmap", "bloom", "bounds"};

	return names[kind];
}
