/*
 * format.h
 *	  The map's pages, as stored.  docs/format.md describes them for users.
 *
 * The map lives in the table's main fork.  To heap code a map page is an empty
 * page with no free space: all of its content is in the special space.
 *
 * Block 0 is the metapage.  It divides the mapped columns into groups of five,
 * and each group has a tree of its own, with a fan-out of 16.  An entry at
 * level 0 describes one extent, and an entry at level L a "zone" of 16^L
 * extents.
 */
#ifndef ZM_FORMAT_H
#define ZM_FORMAT_H

#include "storage/block.h"
#include "storage/bufpage.h"

#include "key/summary.h"

#define ZM_MAGIC 0x50414D5A /* "ZMAP" on a little-endian machine */
#define ZM_FORMAT_VERSION 1

#define ZM_META_BLOCK 0
#define ZM_NO_EXTENT PG_UINT32_MAX
#define ZM_NO_PAGE ZM_META_BLOCK /* as a pointer */

/* Leaves 8 bytes between pd_lower and pd_upper, which no tuple fits in. */
#define ZM_SPECIAL_OFFSET 32

#define ZM_FANOUT_BITS 4
#define ZM_FANOUT (1 << ZM_FANOUT_BITS)
#define ZM_MAX_HEIGHT 7 /* 16^7 extents hold every block number */
#define ZM_GROUP_COLUMNS 5
#define ZM_MAX_GROUPS 25
#define ZM_MAX_COLUMNS (ZM_MAX_GROUPS * ZM_GROUP_COLUMNS)

/* Extents grow with the column count, to keep the map under 2% of the table. */
#define ZM_MIN_EXTENT_BLOCKS 16
#define ZM_EXTENT_BLOCKS_PER_GROUP 5
#define ZM_MAX_EXTENT_BLOCKS (ZM_MAX_GROUPS * ZM_EXTENT_BLOCKS_PER_GROUP)

#define ZM_PAGE_META 1
#define ZM_PAGE_NODE 2

/* A pointer is followed only if the page's identity is the expected one. */
typedef struct ZmPageId
{
	uint32 magic;
	uint16 version;
	uint16 kind;
	uint16 extent_blocks;
	uint8 group;
	uint8 level;
	uint32 index; /* among the nodes of its level */
} ZmPageId;

/*
 * What a position in a group describes.  Map pages do not roll back, so this
 * holds everything that the summaries' meaning depends on.
 */
typedef struct ZmSlot
{
	int32 attnum;	/* zero if the slot is free */
	int32 encoding; /* a ZmEncoding */
	uint64 missing; /* hash of the value that short tuples read as, or zero */
	uint64 stamp;	/* the epoch at which the slot was assigned */
} ZmSlot;

typedef struct ZmMetaPage
{
	ZmPageId id;
	uint64 epoch;  /* random at first; advanced by each seal */
	uint64 layout; /* the epoch at which "slots" last changed */
	uint8 ngroups;
	uint8 height;
	uint8 truncating; /* vacuum may have cut off pages that are pointed to */
	uint8 unused;
	BlockNumber roots[ZM_MAX_GROUPS];
	ZmSlot slots[ZM_MAX_COLUMNS];
} ZmMetaPage;

#define ZM_ENTRY_KNOWN 0x01 /* if clear, only "child" has meaning */

/*
 * Every tuple was visible to everyone when the entry was made, and none has
 * been added or deleted since: "rows" and the summaries' figures are answers.
 */
#define ZM_ENTRY_EXACT 0x02

typedef struct ZmEntry
{
	BlockNumber child;
	uint16 flags;
	uint16 widenings; /* since it was made */
	uint64 rows;	  /* tuples, when it was made */
	ZmSummary columns[ZM_GROUP_COLUMNS];
} ZmEntry;

typedef struct ZmNodePage
{
	ZmPageId id;

	/* Where one differs from the metapage's, that column is unknown here. */
	ZmSlot slots[ZM_GROUP_COLUMNS];
	ZmEntry entries[ZM_FANOUT];
} ZmNodePage;

StaticAssertDecl(sizeof(ZmMetaPage) == 3136 && sizeof(ZmNodePage) == 8072,
				 "the page format has changed");
StaticAssertDecl(ZM_SPECIAL_OFFSET + sizeof(ZmNodePage) <= BLCKSZ,
				 "zonemap needs blocks of at least 8kB");

/* The extents index * 16^level and the 16^level - 1 that follow */
typedef struct ZmZone
{
	int level;
	uint32 index;
} ZmZone;

static inline uint32
zm_zone_span(int level)
{
	Assert(level >= 0 && level <= ZM_MAX_HEIGHT);
	return 1U << (level * ZM_FANOUT_BITS);
}

static inline uint32
zm_zone_first(ZmZone zone)
{
	return zone.index * zm_zone_span(zone.level);
}

static inline ZmZone
zm_zone_of(uint32 extent, int level)
{
	return (ZmZone){level, extent >> (level * ZM_FANOUT_BITS)};
}

static inline ZmZone
zm_zone_child(ZmZone zone, int i)
{
	return (ZmZone){zone.level - 1, zone.index * ZM_FANOUT + i};
}

/* The smallest zone that holds the first nextents extents */
static inline ZmZone
zm_zone_over(uint32 nextents)
{
	ZmZone zone = {0, 0};

	while (zm_zone_span(zone.level) < nextents)
		zone.level++;
	return zone;
}

static inline uint32
zm_extents_in(BlockNumber nblocks, uint32 extent_blocks)
{
	return nblocks == 0 ? 0 : (nblocks - 1) / extent_blocks + 1;
}

#endif
