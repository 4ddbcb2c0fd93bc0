/*
 * reader.c
 *	  Asking the map about a zone.
 *
 * For each column in use, the reader keeps a copy of the last node that it saw
 * at each level, so a walk in order reads each page once.  Copies stay good for
 * the rows of any snapshot taken before the reader was opened, and for no
 * others: a reader must not outlive its scan.
 */
#include "postgres.h"

#include "map/reader.h"

typedef struct NodeCopy
{
	uint32 index;
	BlockNumber children[ZM_FANOUT];
	ZmFacts facts[ZM_FANOUT];
} NodeCopy;

struct ZmColumnReader
{
	int slot; /* in the metapage, or -1 if the column is not mapped */
	NodeCopy *nodes[ZM_MAX_HEIGHT];
};

static const ZmFacts no_facts;

/*
 * Open the map of a table of nblocks.  Exact entries hold for any snapshot but
 * one on a standby, where generic WAL raises no conflict with older snapshots.
 */
ZmReader *
zm_reader_open(Relation rel, Snapshot snapshot, BlockNumber nblocks)
{
	ZmReader *reader = palloc(sizeof(ZmReader));

	reader->rel = rel;
	reader->context = CurrentMemoryContext;
	reader->state = zm_map_copy(rel, &reader->meta);
	reader->trust_exact = snapshot == NULL || !snapshot->takenDuringRecovery;
	reader->nblocks = nblocks;
	reader->extent_blocks = reader->meta.id.extent_blocks;
	reader->nextents = zm_extents_in(nblocks, reader->extent_blocks);
	reader->columns = palloc0((RelationGetNumberOfAttributes(rel) + 1) *
							  sizeof(ZmColumnReader *));
	return reader;
}

/* Treat every zone as unknown, and count in extents of this length. */
void
zm_reader_ignore_map(ZmReader *reader, uint32 extent_blocks)
{
	reader->meta.height = 0;
	reader->extent_blocks = extent_blocks;
	reader->nextents = zm_extents_in(reader->nblocks, extent_blocks);
}

static ZmColumnReader *
column_reader(ZmReader *reader, AttrNumber attnum)
{
	ZmColumnReader *column = reader->columns[attnum];
	ZmSlot slot;

	if (likely(column != NULL))
		return column;

	column = MemoryContextAllocZero(reader->context, sizeof(ZmColumnReader));
	if (attnum == ZM_NO_COLUMN)
		column->slot = 0;
	else if (zm_column_describe(RelationGetDescr(reader->rel), attnum, &slot))
		column->slot = zm_meta_find_slot(&reader->meta, &slot);
	else
		column->slot = -1;
	reader->columns[attnum] = column;
	return column;
}

bool
zm_reader_has_column(ZmReader *reader, AttrNumber attnum)
{
	return column_reader(reader, attnum)->slot >= 0;
}

static void
copy_node(const ZmReader *reader, int slot, Buffer buffer, NodeCopy *copy)
{
	const ZmNodePage *node = zm_node_in(buffer);
	int position = slot % ZM_GROUP_COLUMNS;
	BlockNumber block = BufferGetBlockNumber(buffer);
	bool current = zm_slots_equal(&node->slots[position],
								  &reader->meta.slots[slot]);

	for (int i = 0; i < ZM_FANOUT; i++)
	{
		const ZmEntry *entry = &node->entries[i];
		ZmFacts *facts = &copy->facts[i];

		copy->children[i] = entry->child;
		facts->summary = entry->columns[position];
		facts->rows = entry->rows;
		facts->known = entry->flags & ZM_ENTRY_KNOWN;
		facts->exact = facts->known && entry->flags & ZM_ENTRY_EXACT &&
					   reader->trust_exact;
		facts->widened = entry->widenings > 0;
		facts->block = block;
		if (!facts->known || !current)
			facts->summary.flags = 0;
	}
}

/* The node that holds a zone's entry.  One that is missing knows nothing. */
static const NodeCopy *
node_of(ZmReader *reader, ZmColumnReader *column, ZmZone zone)
{
	NodeCopy *copy = column->nodes[zone.level];
	ZmZone parent = {zone.level + 1, zone.index / ZM_FANOUT};
	int group = column->slot / ZM_GROUP_COLUMNS;
	BlockNumber block;
	Buffer buffer;

	if (likely(copy != NULL && copy->index == parent.index))
		return copy;

	if (parent.level == reader->meta.height)
		block = reader->meta.roots[group];
	else
		block =
			node_of(reader, column, parent)->children[parent.index % ZM_FANOUT];

	if (copy == NULL)
		copy = column->nodes[zone.level] = MemoryContextAlloc(reader->context,
															  sizeof(NodeCopy));

	buffer = zm_node_pin(reader->rel,
						 block,
						 zm_node_id(&reader->meta, group, zone));
	if (BufferIsValid(buffer))
	{
		LockBuffer(buffer, BUFFER_LOCK_SHARE);
		copy_node(reader, column->slot, buffer, copy);
		UnlockReleaseBuffer(buffer);
	}
	else
		memset(copy, 0, sizeof(NodeCopy));
	copy->index = parent.index;
	return copy;
}

/* The result lasts until the same column is asked about another zone. */
const ZmFacts *
zm_reader_facts(ZmReader *reader, AttrNumber attnum, ZmZone zone)
{
	ZmColumnReader *column = column_reader(reader, attnum);

	if (column->slot < 0 || !zm_meta_reaches(&reader->meta, zone))
		return &no_facts;
	return &node_of(reader, column, zone)->facts[zone.index % ZM_FANOUT];
}
