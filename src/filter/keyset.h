/*
 * keyset.h
 *	  A filter made of the keys of a join's build side.
 *
 * It is flat, so that it can be copied to shared memory.
 */
#ifndef ZM_KEYSET_H
#define ZM_KEYSET_H

#include "nodes/pg_list.h"

#include "filter/keylist.h"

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

extern ZmKeySet *zm_keyset_build(ZmEncoding encoding, List *lists, Size limit);
extern bool zm_keyset_overlaps(const ZmKeySet *set, ZmEncoding encoding,
							   const ZmSummary *summary);
extern int zm_keyset_select(const ZmKeySet *set, ZmKeySource *source,
							ZmBatch *batch, AttrNumber attnum, ZmRow *rows,
							int n);
extern bool zm_keys_are_dense(double nkeys, double span);
extern const char *zm_keyset_kind_name(ZmKeySetKind kind);

#endif
