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
#include "port/pg_bswap.h"
#include "utils/memutils.h"

#include "key/batch.h"

/* When skipping a value, prefetch about where the next ones will be. */
#define PREFETCH_LEAD 32

ZmBatch *
zm_batch_create(TupleDesc desc, int capacity)
{
	ZmBatch *batch = palloc0(sizeof(ZmBatch));

	batch->desc = desc;
	batch->attributes = palloc(desc->natts * sizeof(ZmAttribute));
	batch->tuples = palloc(capacity * sizeof(HeapTupleHeader));
	batch->own_data = palloc(capacity * sizeof(char *));
	batch->stores = palloc(capacity * sizeof(uint64));
	batch->cursor = palloc(capacity * sizeof(char *));
	batch->stored = palloc(capacity * sizeof(char *));
	batch->keys = palloc(capacity * sizeof(int64));
	return batch;
}

/* Which of the 64 attributes from "window" on a tuple stores */
static inline uint64
stored_attributes(HeapTupleHeader tuple, int window)
{
	int count = Min((int) HeapTupleHeaderGetNatts(tuple) - window, 64);
	uint64 bits = PG_UINT64_MAX;

	if (count <= 0)
		return 0;
	if (tuple->t_infomask & HEAP_HASNULL)
	{
		/* Read up to its end, since the tuple may end there too. */
		bits = zm_load64((const char *) tuple->t_bits +
						 BITMAPLEN(window + count) - 8);
#ifdef WORDS_BIGENDIAN
		bits = pg_bswap64(bits);
#endif
		bits >>= 64 - 8 * BITMAPLEN(count);
	}
	return bits & PG_UINT64_MAX >> (64 - count);
}

/* The bit of batch->stores that stands for attribute i */
static inline int
bit_of_attribute(ZmBatch *batch, int i)
{
	int window = i - i % 64;

	if (unlikely(batch->window != window))
	{
		for (int row = 0; row < batch->nrows; row++)
			batch->stores[row] = stored_attributes(batch->tuples[row], window);
		batch->window = window;
	}
	return i - window;
}

static void
examine_each_tuple(ZmBatch *batch)
{
	HeapTupleHeader *tuples = batch->tuples;
	const char **data = batch->own_data;
	int nrows = batch->nrows;
	int least_natts = MaxHeapAttributeNumber;
	uint64 always_present = PG_UINT64_MAX;

	for (int row = 0; row < nrows; row++)
	{
		HeapTupleHeader tuple = tuples[row];
		int natts = HeapTupleHeaderGetNatts(tuple);

		data[row] = (const char *) tuple + tuple->t_hoff;
		least_natts = Min(least_natts, natts);

		/* Attributes beyond the 63rd all share the last bit. */
		if (tuple->t_infomask & HEAP_HASNULL)
			always_present &= stored_attributes(tuple, 0) & PG_INT64_MAX;
	}
	batch->data = data;
	batch->header = 0;
	batch->natts = least_natts;
	batch->present = always_present;
}

/* Tuples with no NULLs are usually alike, and then one header tells of all. */
void
zm_batch_finish(ZmBatch *batch, ZmBatchFiller filler)
{
	HeapTupleHeaderData any;
	HeapTupleHeaderData all;

	memcpy((char *) &any + ZM_SHAPE_OFFSET, &filler.in_any, sizeof(uint64));
	memcpy((char *) &all + ZM_SHAPE_OFFSET, &filler.in_all, sizeof(uint64));

	batch->nrows = filler.nrows;
	batch->data = (const char **) batch->tuples;
	batch->header = all.t_hoff;
	batch->natts = HeapTupleHeaderGetNatts(&all);
	batch->present = PG_UINT64_MAX;
	batch->window = -1;
	if (any.t_infomask & HEAP_HASNULL || any.t_hoff != batch->header ||
		HeapTupleHeaderGetNatts(&any) != batch->natts)
		examine_each_tuple(batch);
	zm_batch_rewind(batch);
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
	{
		const char *value = DatumGetPointer(constr->missing[i].am_value);
		Size size = att_addlength_pointer(0, attribute->length, value);
		char *copy = MemoryContextAllocZero(GetMemoryChunkContext(batch),
											ZM_BATCH_LEAD + size);

		attribute->missing = memcpy(copy + ZM_BATCH_LEAD, value, size);
	}
}

/* Does every tuple store attribute i, counted from 0? */
static inline bool
always_stored(const ZmBatch *batch, int i)
{
	return i < batch->natts && (batch->present >> Min(i, 63) & 1);
}

static pg_attribute_always_inline const char *
skip_padding(const char *at, int length, uintptr_t align)
{
	if (length == -1 && likely(VARATT_NOT_PAD_BYTE(at)))
		return at;
	return at + (-(uintptr_t) at & (align - 1));
}

static pg_attribute_always_inline const char *
skip_value(const char *at, int length, uintptr_t align)
{
	if (length == -1 && likely(zm_is_short(at)))
		return at + VARSIZE_1B(at);
	at = skip_padding(at, length, align);
	return att_addlength_pointer(at, length, at);
}

/* The selected tuples, each at the padding before one attribute */
typedef struct Position
{
	const ZmRow *rows;
	int n;
	const char **base; /* by ZmRow */
	int offset;
} Position;

/*
 * As skip_value(), but stays put unless the value is stored.  NULLs can fall at
 * random, so this does not branch on one.
 */
static pg_attribute_always_inline const char *
skip_if_stored(const char *at, int length, uintptr_t align, bool stored)
{
	/*
	 * Two bytes that read as a short varlena on either byte order, or as a
	 * cstring
	 */
	static const char stand_in[] = {(char) 0x81, 0};
	const char *choices[] = {stand_in, at};
	const char *from = length < 0 ? choices[stored] : at;
	uintptr_t mask = -(uintptr_t) stored;

	return at + ((uintptr_t) (skip_value(from, length, align) - from) & mask);
}

static pg_attribute_always_inline void
skip_all(ZmBatch *batch, Position at, int i, int length, bool always)
{
	uintptr_t align = batch->attributes[i].align;
	int bit = always ? 0 : bit_of_attribute(batch, i);
	const uint64 *stores = batch->stores;
	const char **cursor = batch->cursor;
	ptrdiff_t ahead = batch->ahead;

	for (int j = 0; j < at.n; j++)
	{
		ZmRow row = at.rows[j];
		const char *start = at.base[row] + at.offset;

		__builtin_prefetch(start + ahead + PREFETCH_LEAD);
		cursor[row] = always ? skip_value(start, length, align) :
							   skip_if_stored(start,
											  length,
											  align,
											  stores[row] >> bit & 1);
	}
}

/* Put the cursors past attribute i. */
static void
skip_attribute(ZmBatch *batch, Position at, int i)
{
	int length = batch->attributes[i].length;

	/* Each case gets a loop of its own. */
	if (length == -1 && always_stored(batch, i))
		skip_all(batch, at, i, -1, true);
	else if (length == -1)
		skip_all(batch, at, i, -1, false);
	else if (length > 0 && always_stored(batch, i))
		skip_all(batch, at, i, length, true);
	else if (length > 0)
		skip_all(batch, at, i, length, false);
	else
		skip_all(batch, at, i, -2, false);
}

static pg_attribute_always_inline void
find_all(ZmBatch *batch, Position at, int length, uintptr_t align)
{
	const char **stored = batch->stored;
	ptrdiff_t ahead = batch->ahead;
	for (int j = 0; j < at.n; j++)
	{
		stored[j] = skip_padding(at.base[at.rows[j]] + at.offset,
								 length,
								 align);
		__builtin_prefetch(stored[j] + ahead);
	}
}

/* Point batch->stored at attribute i.  Returns true if any is NULL. */
static bool
find_attribute(ZmBatch *batch, Position at, int i)
{
	const ZmAttribute attribute = batch->attributes[i];
	bool any_null = false;
	int bit;

	if (always_stored(batch, i))
	{
		if (attribute.length == -1)
			find_all(batch, at, -1, attribute.align);
		else
			find_all(batch, at, 1, attribute.align);
		return false;
	}

	bit = bit_of_attribute(batch, i);
	for (int j = 0; j < at.n; j++)
	{
		HeapTupleHeader tuple = batch->tuples[at.rows[j]];
		const char *value = i < (int) HeapTupleHeaderGetNatts(tuple) ?
								NULL :
								attribute.missing;

		if (batch->stores[at.rows[j]] >> bit & 1)
			value = skip_padding(at.base[at.rows[j]] + at.offset,
								 attribute.length,
								 attribute.align);
		batch->stored[j] = value;
		any_null |= value == NULL;
	}
	return any_null;
}

/* The last attribute, up to the given one, that starts alike in all tuples */
static inline int
last_fixed_attribute(ZmBatch *batch, AttrNumber attnum)
{
	int i;

	Assert(attnum > 0 && attnum <= batch->desc->natts);
	while (batch->nattributes < attnum)
		describe_next_attribute(batch);

	i = Min(Min(attnum - 1, batch->nfixed - 1), batch->natts);
	if (batch->present != PG_UINT64_MAX)
		i = Min(i, pg_rightmost_one_pos64(~batch->present));
	return i;
}

/* Where every tuple has an attribute, counted from batch->data, or else -1 */
int
zm_batch_fixed_offset(ZmBatch *batch, AttrNumber attnum)
{
	const ZmAttribute *attribute = &batch->attributes[attnum - 1];
	int aligned;

	if (last_fixed_attribute(batch, attnum) < attnum - 1 ||
		!always_stored(batch, attnum - 1))
		return -1;

	/* Only some varlenas are padded. */
	aligned = (int) TYPEALIGN(attribute->align, attribute->start);
	if (attribute->length == -1 && aligned != attribute->start)
		return -1;
	return batch->header + aligned;
}

/*
 * Point batch->stored at one attribute of the selected tuples, or at NULL where
 * it is NULL.  Returns true if any is.
 */
bool
zm_batch_locate(ZmBatch *batch, AttrNumber attnum, const ZmRow *rows, int n)
{
	int target = attnum - 1;
	int offset = zm_batch_fixed_offset(batch, attnum);
	Position at = {rows, n, batch->cursor, 0};
	int i;

	if (offset >= 0)
	{
		find_all(batch, (Position){rows, n, batch->data, offset}, 1, 1);
		return false;
	}

	i = last_fixed_attribute(batch, attnum);
	if (batch->at > i && batch->at <= target)
		i = batch->at;
	else
		at = (Position){rows,
						n,
						batch->data,
						batch->header + batch->attributes[i].start};

	for (; i < target; i++)
	{
		skip_attribute(batch, at, i);
		at = (Position){rows, n, batch->cursor, 0};
		batch->at = i + 1;
	}
	return find_attribute(batch, at, target);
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
