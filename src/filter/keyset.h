/*
 * keyset.h
 *	  The keys of a join's build side, collected and then made into a filter.
 *
 * Both structures are flat, so that they can be copied to shared memory.
 */
#ifndef ZM_KEYSET_H
#define ZM_KEYSET_H

#include "nodes/pg_list.h"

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

typedef enum ZmKeySetKind
{
	ZM_KEYSET_EMPTY,
	ZM_KEYSET_BITMAP,
	ZM_KEYSET_BLOOM,
	ZM_KEYSET_BOUNDS
} ZmKeySetKind;

typedef struct ZmKeySet
{
	Size size;
	ZmKeySetKind kind;
	ZmKeyBounds bounds;
	bool distinct; /* a bitmap, and no key came twice */
	uint32 nwords;
	int sparse_shift; /* not zero if the bloom filter has one bit per key */
	uint32 nranges;
	uint32 nprefixes; /* sorted; zero if there were too many */

	/* the bitmap or bloom filter, then the ranges or the prefixes */
	uint64 words[FLEXIBLE_ARRAY_MEMBER];
} ZmKeySet;

extern ZmKeyList *zm_keylist_create(void);
extern ZmKeyList *zm_keylist_add(ZmKeyList *list, ZmKeySource *source,
								 Datum value, Size limit);
extern ZmKeySet *zm_keyset_build(ZmEncoding encoding, List *lists, Size limit);
extern bool zm_keyset_overlaps(const ZmKeySet *set, ZmEncoding encoding,
							   const ZmSummary *summary);
extern int zm_keyset_select(const ZmKeySet *set, ZmKeySource *source,
							ZmBatch *batch, AttrNumber attnum, ZmRow *rows,
							int n);
extern bool zm_keys_are_dense(double nkeys, double span);
extern const char *zm_keyset_kind_name(ZmKeySetKind kind);

static inline Size
zm_keylist_size(uint32 nkeys)
{
	return offsetof(ZmKeyList, keys) + nkeys * sizeof(int64);
}

#endif
