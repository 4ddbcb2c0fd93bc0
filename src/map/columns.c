/*
 * columns.c
 *	  Which columns the map describes, and in which slots.
 *
 * See "Columns" in README.md.
 */
#include "postgres.h"

#include "access/tupdesc_details.h"

#include "map/columns.h"

static uint64
hash_missing_value(TupleDesc desc, AttrNumber attnum)
{
	Form_pg_attribute attribute = TupleDescAttr(desc, attnum - 1);
	Datum datum;
	ZmString image;

	if (desc->constr == NULL || desc->constr->missing == NULL ||
		!desc->constr->missing[attnum - 1].am_present)
		return 0;

	datum = desc->constr->missing[attnum - 1].am_value;
	if (attribute->attbyval)
		return zm_hash_key(datum) | 1;
	if (attribute->attlen > 0)
		image = (ZmString){DatumGetPointer(datum), attribute->attlen};
	else
		image = zm_payload_of(DatumGetPointer(datum));
	return zm_hash_string(image) | 1;
}

/* Returns false if the column cannot be mapped.  May read the catalogs. */
bool
zm_column_describe(TupleDesc desc, AttrNumber attnum, ZmSlot *slot)
{
	Form_pg_attribute attribute = TupleDescAttr(desc, attnum - 1);
	const ZmType *type;

	/* A virtual generated column stores only NULLs. */
	if (attribute->attisdropped || attribute->attgenerated == 'v')
		return false;
	type = zm_type_lookup(attribute->atttypid);
	if (type == NULL)
		return false;

	*slot = (ZmSlot){.attnum = attnum,
					 .encoding = type->encoding,
					 .missing = hash_missing_value(desc, attnum)};
	return true;
}

void
zm_columns_describe(TupleDesc desc, ZmColumns *columns)
{
	columns->count = 0;
	for (AttrNumber attnum = 1;
		 attnum <= desc->natts && columns->count < ZM_MAX_COLUMNS;
		 attnum++)
		columns->count += zm_column_describe(desc,
											 attnum,
											 &columns->slots[columns->count]);
}

static int
compare_attnums(const void *a, const void *b)
{
	int32 x = ((const ZmSlot *) a)->attnum;
	int32 y = ((const ZmSlot *) b)->attnum;

	return (x > y) - (x < y);
}

/* The position of the column that a slot describes, or -1 */
int
zm_columns_find(const ZmColumns *columns, const ZmSlot *slot)
{
	const ZmSlot *found = bsearch(slot,
								  columns->slots,
								  columns->count,
								  sizeof(ZmSlot),
								  compare_attnums);

	return found && zm_slots_alike(found, slot) ?
			   (int) (found - columns->slots) :
			   -1;
}

/* The position of the metapage's slot that is like this one, or -1 */
int
zm_meta_find_slot(const ZmMetaPage *meta, const ZmSlot *slot)
{
	for (int i = 0; i < meta->ngroups * ZM_GROUP_COLUMNS; i++)
	{
		if (zm_slots_alike(&meta->slots[i], slot))
			return i;
	}
	return -1;
}

/*
 * Note which columns have a slot.  Returns the number of slots that describe no
 * column, and frees them in "edit" if that is given.
 */
static int
match_slots(const ZmMetaPage *meta, const ZmColumns *columns, bool *has_slot,
			ZmMetaPage *edit)
{
	int stale = 0;

	for (int i = 0; i < meta->ngroups * ZM_GROUP_COLUMNS; i++)
	{
		int column = zm_columns_find(columns, &meta->slots[i]);

		if (column >= 0 && !has_slot[column])
			has_slot[column] = true;
		else if (meta->slots[i].attnum != 0)
		{
			stale++;
			if (edit != NULL)
				edit->slots[i] = (ZmSlot){0};
		}
	}
	return stale;
}

/* Does the map have a slot for each of these columns, and no others? */
bool
zm_meta_has_columns(const ZmMetaPage *meta, const ZmColumns *columns)
{
	bool has_slot[ZM_MAX_COLUMNS] = {0};

	return match_slots(meta, columns, has_slot, NULL) == 0 &&
		   memchr(has_slot, false, columns->count) == NULL;
}

/* Make it so.  The map is locked exclusively. */
void
zm_map_set_columns(ZmMap *map, const ZmColumns *columns)
{
	bool has_slot[ZM_MAX_COLUMNS] = {0};
	GenericXLogState *state;
	ZmMetaPage *meta;
	int next = 0;

	if (zm_meta_has_columns(map->meta, columns))
		return;

	meta = zm_page_edit(map->rel, map->buffer, &state);
	meta->layout = ++meta->epoch;
	match_slots(map->meta, columns, has_slot, meta);
	for (int i = meta->ngroups * ZM_GROUP_COLUMNS; i < ZM_MAX_COLUMNS; i++)
		meta->slots[i] = (ZmSlot){0};

	for (int i = 0; i < columns->count; i++)
	{
		if (has_slot[i])
			continue;
		while (meta->slots[next].attnum != 0)
			next++;
		if (next >= meta->ngroups * ZM_GROUP_COLUMNS)
			meta->roots[meta->ngroups++] = ZM_NO_PAGE;
		meta->slots[next] = columns->slots[i];
		meta->slots[next].stamp = meta->layout;
	}
	GenericXLogFinish(state);
}
