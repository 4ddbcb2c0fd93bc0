/*
 * keylist.h
 *	  Collecting the keys of a join's build side.
 *
 * A list is flat, so that it can be copied to shared memory.
 */
#ifndef ZM_KEYLIST_H
#define ZM_KEYLIST_H

#include "key/batch.h"
#include "key/summary.h"

/* How one side of a join turns its values into keys */
typedef struct ZmKeySource
{
	ZmEncoding encoding; /* or none: then "hash" is used, and nothing prunes */
	FmgrInfo hash;
	Oid collation;
} ZmKeySource;

#define ZM_KEYLIST_PREFIXES 64

typedef uint8 ZmPrefix[ZM_BOUND_BYTES];

/* What is known of the keys even when there are too many to keep */
typedef struct ZmKeyBounds
{
	uint64 count;
	ZmRange range;			/* of integer keys */
	ZmStringBounds strings; /* of strings */
	uint64 hash_bits[ZM_BITMAP_BITS / 64];
} ZmKeyBounds;

typedef struct ZmKeyList
{
	ZmKeyBounds bounds;
	bool overflowed; /* past the memory limit; "keys" is empty */
	uint32 nkeys;
	uint32 capacity;
	uint32 nprefixes; /* more than ZM_KEYLIST_PREFIXES if they did not fit */
	ZmPrefix prefixes[ZM_KEYLIST_PREFIXES];
	int64 keys[FLEXIBLE_ARRAY_MEMBER]; /* a stand-in, for other than integers */
} ZmKeyList;

extern void zm_key_bounds_start(ZmKeyBounds *bounds);
extern void zm_key_bounds_add(ZmKeyBounds *bounds, const ZmKeyBounds *part);
extern ZmKeyList *zm_keylist_create(void);
extern ZmKeyList *zm_keylist_add(ZmKeyList *list, ZmKeySource *source,
								 Datum value, Size limit);

static inline Size
zm_keylist_size(uint32 nkeys)
{
	return offsetof(ZmKeyList, keys) + nkeys * sizeof(int64);
}

/* A stand-in, for a type with no encoding */
static inline int64
zm_key_of_other(ZmKeySource *source, Datum value)
{
	return DatumGetUInt32(
		FunctionCall1Coll(&source->hash, source->collation, value));
}

/* Codes and other short strings take no branch on their length. */
static pg_attribute_always_inline int64
zm_key_of_string(ZmString string, bool located)
{
	if (unlikely(string.length > 8))
		return (int64) zm_hash_string(string);
	return (int64) (located ? zm_batch_word(string) : zm_string_word(string));
}

#endif
