/*
 * columns.h
 *	  Which columns the map describes, and in which slots.
 */
#ifndef ZM_COLUMNS_H
#define ZM_COLUMNS_H

#include "map/page.h"

/* The slots that a tuple descriptor calls for, by attnum and without stamps */
typedef struct ZmColumns
{
	int count;
	ZmSlot slots[ZM_MAX_COLUMNS];
} ZmColumns;

extern bool zm_column_describe(TupleDesc desc, AttrNumber attnum, ZmSlot *slot);
extern void zm_columns_describe(TupleDesc desc, ZmColumns *columns);
extern int zm_columns_find(const ZmColumns *columns, const ZmSlot *slot);
extern int zm_meta_find_slot(const ZmMetaPage *meta, const ZmSlot *slot);
extern bool zm_meta_has_columns(const ZmMetaPage *meta,
								const ZmColumns *columns);
extern void zm_map_set_columns(ZmMap *map, const ZmColumns *columns);

/* Do two slots describe the same column alike, whatever their stamps? */
static inline bool
zm_slots_alike(const ZmSlot *a, const ZmSlot *b)
{
	return a->attnum == b->attnum && a->encoding == b->encoding &&
		   a->missing == b->missing;
}

static inline bool
zm_slots_equal(const ZmSlot *a, const ZmSlot *b)
{
	return zm_slots_alike(a, b) && a->stamp == b->stamp;
}

static inline const ZmSlot *
zm_group_slots(const ZmMetaPage *meta, int group)
{
	return &meta->slots[(Size) group * ZM_GROUP_COLUMNS];
}

#endif
