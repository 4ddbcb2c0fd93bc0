/*
 * batch.c
 *	  Reading one column at a time from a batch of heap tuples.
 *
 * A slot deforms a tuple attribute by attribute, each step waiting on the one
 * before.  Here the inner loop runs over tuples, whose steps are independent,
 * and everything that depends on the attribute is decided outside it.
 *
 * Sealing, filtering, projection and aggregation all find their values here.
 */
#include "postgres.h"

#include "access/tupdesc_details.h"
#include "port/pg_bitutils.h"

#include "key/batch.h"

ZmBatch *
zm_batch_create(TupleDesc desc, int capacity)
{
	ZmBatch *batch = palloc0(sizeof(ZmBatch));

	batch->desc = desc;
	batch->attributes = palloc(desc->natts * sizeof(ZmAttribute));
	batch->tuples = palloc(capacity * sizeof(HeapTupleHeader));
	batch->data = palloc(capacity * sizeof(char *));
	batch->cursor = palloc(capacity * sizeof(char *));
	batch->stored = palloc(capacity * sizeof(char *));
	batch->keys = palloc(capacity * sizeof(int64));
	return batch;
}

static int
alignment_of(char typalign)
{
	return (int) att_align_nominal(1, typalign);
}

static void
describe_next_attribute(ZmBatch *batch)
{
	int i = batch->nattributes++;
	Form_pg_attribute form = TupleDescAttr(batch->desc, i);
	TupleConstr *constr = batch->desc->constr;
	ZmAttribute *attribute = &batch->attributes[i];

	*attribute = (ZmAttribute){.length = form->attlen,
							   .align = (uint8) alignment_of(form->attalign),
							   .byval = form->attbyval,
							   .start = i == 0 ? 0 : -1};
	if (i > 0 && attribute[-1].start >= 0 && attribute[-1].length > 0)
		attribute->start = (int32) TYPEALIGN(attribute[-1].align,
											 attribute[-1].start) +
						   attribute[-1].length;
	if (attribute->start >= 0)
		batch->nfixed++;

	if (constr == NULL || constr->missing == NULL ||
		!constr->missing[i].am_present)
		return;
	if (attribute->byval)
	{
		store_att_byval(&attribute->missing_byval,
						constr->missing[i].am_value,
						attribute->length);
		attribute->missing = (const char *) &attribute->missing_byval;
	}
	else
		attribute->missing = DatumGetPointer(constr->missing[i].am_value);
}

/* Does every tuple store attribute i, counted from 0? */
static inline bool
always_stored(const ZmBatch *batch, int i)
{
	return i < batch->natts && (batch->present >> Min(i, 63) & 1);
}

/* Where the value starts, and where it ends */
static pg_attribute_always_inline const char *
step_over(const char **cursor, int length, uintptr_t align)
{
	const char *value = *cursor;

	if (length == -1 && likely(VARATT_IS_1B(value) && !VARATT_IS_1B_E(value)))
	{
		*cursor = value + VARSIZE_1B(value);
		return value;
	}

	if (length != -1 || !VARATT_NOT_PAD_BYTE(value))
		value += -(uintptr_t) value & (align - 1);
	*cursor = att_addlength_pointer(value, length, value);
	return value;
}

static pg_attribute_always_inline void
step_all(ZmBatch *batch, int length, int align, const ZmRow *rows, int n)
{
	const char **cursor = batch->cursor;
	const char **stored = batch->stored;

	for (int j = 0; j < n; j++)
		stored[j] = step_over(&cursor[rows[j]], length, align);
}

/* Locate attribute "at" and move the cursors past it.  True if any is NULL. */
static bool
step_attribute(ZmBatch *batch, const ZmRow *rows, int n)
{
	int i = batch->at++;
	const ZmAttribute attribute = batch->attributes[i];
	bool any_null = false;

	if (always_stored(batch, i))
	{
		if (attribute.length == -1)
			step_all(batch, -1, attribute.align, rows, n);
		else
			step_all(batch, attribute.length, attribute.align, rows, n);
		return false;
	}

	for (int j = 0; j < n; j++)
	{
		HeapTupleHeader tuple = batch->tuples[rows[j]];
		const char *value = NULL;

		if (unlikely(i >= (int) HeapTupleHeaderGetNatts(tuple)))
			value = attribute.missing;
		else if (!(tuple->t_infomask & HEAP_HASNULL) ||
				 !att_isnull(i, tuple->t_bits))
			value = step_over(&batch->cursor[rows[j]],
							  attribute.length,
							  attribute.align);
		batch->stored[j] = value;
		any_null |= value == NULL;
	}
	return any_null;
}

/*
 * Point batch->stored at one attribute of the selected tuples, or at NULL where
 * it is NULL.  Returns true if any is.
 */
bool
zm_batch_locate(ZmBatch *batch, AttrNumber attnum, const ZmRow *rows, int n)
{
	int target = attnum - 1;
	const ZmAttribute *attribute;
	int known;
	bool any_null = false;

	Assert(attnum > 0 && attnum <= batch->desc->natts);
	while (batch->nattributes < attnum)
		describe_next_attribute(batch);

	/* The last attribute, up to the target, that starts alike in all tuples */
	known = Min(Min(target, batch->nfixed - 1), batch->natts);
	if (batch->present != PG_UINT64_MAX)
		known = Min(known, pg_rightmost_one_pos64(~batch->present));
	attribute = &batch->attributes[known];

	if (known == target && attribute->length > 0 &&
		always_stored(batch, target))
	{
		int offset = (int) TYPEALIGN(attribute->align, attribute->start);

		for (int j = 0; j < n; j++)
			batch->stored[j] = batch->data[rows[j]] + offset;
		return false;
	}

	if (batch->at > target || batch->at < known)
	{
		for (int j = 0; j < n; j++)
			batch->cursor[rows[j]] = batch->data[rows[j]] + attribute->start;
		batch->at = known;
	}
	while (batch->at <= target)
		any_null = step_attribute(batch, rows, n);
	return any_null;
}

/*
 * As zm_batch_locate(), but leave the NULLs out.  The rows that have a value go
 * to "valued", which may be "rows" itself.  Returns their number.
 */
int
zm_batch_locate_values(ZmBatch *batch, AttrNumber attnum, const ZmRow *rows,
					   int n, ZmRow *valued)
{
	int count = 0;

	if (!zm_batch_locate(batch, attnum, rows, n))
	{
		if (valued != rows)
			memcpy(valued, rows, n * sizeof(ZmRow));
		return n;
	}

	for (int j = 0; j < n; j++)
	{
		const char *value = batch->stored[j];

		valued[count] = rows[j];
		batch->stored[count] = value;
		count += value != NULL;
	}
	return count;
}
