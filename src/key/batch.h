/*
 * batch.h
 *	  Reading one column at a time from a batch of heap tuples.
 */
#ifndef ZM_BATCH_H
#define ZM_BATCH_H

#include "access/htup_details.h"

#include "key/key.h"

/* A tuple's place in its batch.  A selection is an ascending array of these. */
typedef uint16 ZmRow;

/* This many bytes before a located value can be read. */
#define ZM_BATCH_LEAD 8

typedef struct ZmAttribute
{
	int16 length; /* as attlen */
	uint8 align;  /* in bytes */
	bool byval;
	int32 start; /* where its padding starts, if no NULL precedes; or -1 */
	const char *missing; /* the value in tuples too short to hold it, or NULL */
	Datum missing_byval; /* what "missing" points to, for a byval type */
} ZmAttribute;

typedef struct ZmBatch
{
	TupleDesc desc;
	ZmAttribute *attributes; /* filled in on demand */
	int nattributes;
	int nfixed; /* how many of them have a "start" */

	int nrows;
	HeapTupleHeader *tuples;
	const char **data; /* each tuple's first attribute, less "header" */
	int header;
	const char **own_data; /* what "data" points to, unless to "tuples" */
	int natts;			   /* every tuple has at least this many attributes */
	uint64 present; /* of the first 64, those that are NULL in no tuple */

	/* By row, which of the 64 attributes from "window" on it stores */
	uint64 *stores;
	int window; /* or -1 */

	/* The selected tuples' attribute "at" has its padding start at "cursor". */
	int at;
	const char **cursor;

	/* Whatever is read, the address this far on is prefetched. */
	ptrdiff_t ahead;

	/* results, in the order of the selection */
	const char **stored;
	int64 *keys;
} ZmBatch;

extern ZmBatch *zm_batch_create(TupleDesc desc, int capacity);
extern int zm_batch_fixed_offset(ZmBatch *batch, AttrNumber attnum);
extern bool zm_batch_locate(ZmBatch *batch, AttrNumber attnum,
							const ZmRow *rows, int n);
extern int zm_batch_locate_values(ZmBatch *batch, AttrNumber attnum,
								  const ZmRow *rows, int n, ZmRow *valued);

/*
 * Each zm_batch_locate() goes on from where the last one stopped, so its rows
 * must be among the last one's.  Call this first when they may not be.
 */
static inline void
zm_batch_rewind(ZmBatch *batch)
{
	batch->at = MaxHeapAttributeNumber;
}

/* A tuple header's flags, number of attributes and length are in this word. */
#define ZM_SHAPE_OFFSET (offsetof(HeapTupleHeaderData, t_bits) + 1 - 8)

/* A batch being filled.  As a local variable, this stays in registers. */
typedef struct ZmBatchFiller
{
	HeapTupleHeader *tuples;
	Size nrows;
	uint64 in_any; /* bits of the tuples' shape words */
	uint64 in_all;
} ZmBatchFiller;

static inline ZmBatchFiller
zm_batch_begin(ZmBatch *batch)
{
	return (ZmBatchFiller){batch->tuples, 0, 0, PG_UINT64_MAX};
}

/* The tuple must stay where it is for as long as the batch is read. */
static inline void
zm_batch_add(ZmBatchFiller *filler, HeapTupleHeader tuple)
{
	uint64 shape = zm_load64((const char *) tuple + ZM_SHAPE_OFFSET);

	filler->tuples[filler->nrows++] = tuple;
	filler->in_any |= shape;
	filler->in_all &= shape;
}

extern void zm_batch_finish(ZmBatch *batch, ZmBatchFiller filler);

/*
 * All bytes of a string of up to 8, in one word and with no branch on its
 * length.  The string must be in a located value, or have the same room before
 * it.
 */
static inline uint64
zm_batch_word(ZmString string)
{
	uint64 word = zm_load64(string.data + string.length - ZM_BATCH_LEAD);
	int half = 4 * (8 - string.length);

#ifdef WORDS_BIGENDIAN
	return word << half << half;
#else
	return word >> half >> half;
#endif
}

/* The same word, for any string of up to 8 bytes */
static inline uint64
zm_string_word(ZmString string)
{
	uint64 word = 0;

	memcpy(&word, string.data, string.length);
	return word;
}

/* A located value as a Datum */
static inline Datum
zm_batch_datum(const ZmBatch *batch, AttrNumber attnum, const char *stored)
{
	const ZmAttribute *attribute = &batch->attributes[attnum - 1];

	return fetch_att(stored, attribute->byval, attribute->length);
}

#endif
