/*
 * reader.h
 *	  Asking the map about a zone.
 */
#ifndef ZM_READER_H
#define ZM_READER_H

#include "utils/snapshot.h"

#include "map/columns.h"

/* One entry, narrowed to one column */
typedef struct ZmFacts
{
	ZmSummary summary;
	uint64 rows;
	bool known;		   /* the entry; the summary has a flag of its own */
	bool exact;		   /* the figures hold for the reader's snapshot */
	bool widened;	   /* since it was sealed */
	BlockNumber block; /* where the entry is stored */
} ZmFacts;

typedef struct ZmColumnReader ZmColumnReader;

typedef struct ZmReader
{
	Relation rel;
	MemoryContext context;
	ZmMapState state;
	bool trust_exact;
	BlockNumber nblocks;
	uint32 extent_blocks;
	uint32 nextents;
	ZmColumnReader **columns; /* by attnum */
	ZmMetaPage meta;
} ZmReader;

/* As an attnum: no column, only the entries' own fields */
#define ZM_NO_COLUMN 0

extern ZmReader *zm_reader_open(Relation rel, Snapshot snapshot,
								BlockNumber nblocks);
extern void zm_reader_ignore_map(ZmReader *reader, uint32 extent_blocks);
extern bool zm_reader_has_column(ZmReader *reader, AttrNumber attnum);
extern const ZmFacts *zm_reader_facts(ZmReader *reader, AttrNumber attnum,
									  ZmZone zone);

/* How many of a zone's extents lie within the table */
static inline uint32
zm_reader_extents_of(const ZmReader *reader, ZmZone zone)
{
	uint32 first = zm_zone_first(zone);

	return first < reader->nextents ?
			   Min(zm_zone_span(zone.level), reader->nextents - first) :
			   0;
}

/* The first block of an extent, or the end of the table if that comes sooner */
static inline BlockNumber
zm_reader_block_of(const ZmReader *reader, uint32 extent)
{
	return (BlockNumber) Min((uint64) extent * reader->extent_blocks,
							 reader->nblocks);
}

#endif
