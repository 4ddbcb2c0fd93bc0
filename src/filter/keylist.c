/*
 * keylist.c
 *	  Collecting the keys of a join's build side.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "filter/keylist.h"

#define INITIAL_CAPACITY 128

void
zm_key_bounds_start(ZmKeyBounds *bounds)
{
	memset(bounds, 0, sizeof(ZmKeyBounds));
	memset(bounds->strings.min, 0xFF, ZM_BOUND_BYTES);
	bounds->range = ZM_RANGE_EMPTY;
}

void
zm_key_bounds_add(ZmKeyBounds *bounds, const ZmKeyBounds *part)
{
	bounds->count += part->count;
	bounds->range = zm_range_hull(bounds->range, part->range);
	zm_string_bounds_widen(&bounds->strings,
						   part->strings.min,
						   part->strings.max);
	for (int word = 0; word < ZM_BITMAP_BITS / 64; word++)
		bounds->hash_bits[word] |= part->hash_bits[word];
}

ZmKeyList *
zm_keylist_create(void)
{
	ZmKeyList *list = palloc(zm_keylist_size(INITIAL_CAPACITY));

	zm_key_bounds_start(&list->bounds);
	list->overflowed = false;
	list->nkeys = list->nprefixes = 0;
	list->capacity = INITIAL_CAPACITY;
	return list;
}

static int64
note_string(ZmKeyList *list, ZmString string)
{
	ZmPrefix prefix;

	zm_bound_of_string(prefix, string);
	zm_string_bounds_widen(&list->bounds.strings, prefix, prefix);
	zm_bit_set(list->bounds.hash_bits,
			   zm_summary_hash_bit(zm_hash_string(string)));
	if (list->nprefixes < ZM_KEYLIST_PREFIXES)
		memcpy(list->prefixes[list->nprefixes], prefix, ZM_BOUND_BYTES);
	list->nprefixes += list->nprefixes <= ZM_KEYLIST_PREFIXES;
	return zm_key_of_string(string, false);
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
		key = zm_key_of_other(source, value);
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
