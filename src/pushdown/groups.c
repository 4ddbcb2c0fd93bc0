/*
 * groups.c
 *	  Sorting a scan's rows, and whole zones, into groups.
 *
 * Core's Finalize Aggregate groups our output again, so our groups need only
 * be no coarser than the query's.  That lets us go by stored bytes, for any
 * type and collation, and by our own arithmetic for date_trunc() and its kin.
 * A key's real expression is evaluated once, on a group's first row.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "port/pg_bitutils.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "pushdown/groups.h"

#define NULL_MARK PG_INT64_MIN
#define RAW_MARK (INT64CONST(1) << 40)
#define MATCHED_MARK (INT64CONST(1) << 41)

/*
 * More groups than this do not stay in the CPU's caches while pages stream by.
 */
#define MANY_GROUPS 1024

/*
 * The table's least slots to a group.  Each step past a row's first slot is a
 * mispredicted branch, so it stays sparse.
 */
#define SLOTS_IF_FEW 8
#define SLOTS_IF_MANY 3

typedef struct Entry
{
	const ZmKeyPart *parts;
	ZmGroup *group;
	uint32 hash;
	char status;
} Entry;

static inline int
part_length(const ZmKeyPart *part)
{
	return (int) (part->extra & PG_INT32_MAX);
}

static inline bool
parts_equal(const ZmKeyPart *a, const ZmKeyPart *b, int n)
{
	for (int i = 0; i < n; i++)
	{
		if (a[i].word != b[i].word || a[i].extra != b[i].extra ||
			(a[i].data != NULL && b[i].data != NULL &&
			 memcmp(a[i].data, b[i].data, part_length(&a[i])) != 0))
			return false;
	}
	return true;
}

static inline uint32
hash_parts(const ZmKeyPart *parts, int n)
{
	uint64 hash = 0;

	for (int i = 0; i < n; i++)
		hash = zm_hash_key(hash + parts[i].word + (uint64) parts[i].extra);
	return (uint32) (hash >> 32);
}

#define SH_PREFIX zm_group
#define SH_ELEMENT_TYPE Entry
#define SH_KEY_TYPE const ZmKeyPart *
#define SH_KEY parts
#define SH_HASH_KEY(table, key) \
	hash_parts(key, ((ZmGroups *) (table)->private_data)->nkeys)
#define SH_EQUAL(table, a, b) \
	parts_equal(a, b, ((ZmGroups *) (table)->private_data)->nkeys)
#define SH_STORE_HASH
#define SH_GET_HASH(table, entry) (entry)->hash
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static bool
has_variable_operand(Node *node, void *context)
{
	if (node == NULL || IsA(node, Const))
		return false;
	return !contain_var_clause(node) ||
		   expression_tree_walker(node, has_variable_operand, context);
}

/* Returns false if rows cannot be grouped by this expression. */
bool
zm_group_key_parse(ZmCompiler *compiler, Expr *expr, ZmGroupKey *key)
{
	Expr *bare = IsA(expr, RelabelType) ? ((RelabelType *) expr)->arg : expr;

	*key = (ZmGroupKey){.expr = expr, .zone = {ZM_RANGE_EMPTY}};
	if (IsA(bare, Var))
	{
		key->column = (Var *) bare;
		return key->column->varattno > 0;
	}

	/* With constant operands, the executor will decide as the planner did. */
	if (has_variable_operand((Node *) expr, NULL) ||
		!zm_subject_parse(compiler, expr, &key->subject))
		return false;
	key->column = key->subject.column;
	key->bucketed = true;
	return key->subject.bound && zm_subject_bucket_width(&key->subject) > 0;
}

static inline Size
size_of_group(int nkeys, int nstates)
{
	return offsetof(ZmGroup, states) + nstates * sizeof(ZmState) +
		   nkeys * (sizeof(ZmKeyPart) + sizeof(Datum) + sizeof(bool));
}

/*
 * Will this many groups of keys and partial aggregates fit in hash_mem?  Just
 * past that, most rows are emitted as groups, which is slower than leaving them
 * to core.  So this takes the table and the list to have just doubled, and
 * allows for palloc()'s rounding and for values that are stored apart.
 */
bool
zm_groups_fit_in_memory(double groups, const PathTarget *target)
{
	int nstates = 0;
	Size size;
	ListCell *cell;

	foreach(cell, target->exprs)
		nstates += IsA(lfirst(cell), Aggref);
	size = size_of_group(list_length(target->exprs) - nstates, nstates);
	size = pg_nextpower2_size_t(size) + 2 * (SLOTS_IF_MANY * sizeof(Entry) +
											 sizeof(ListCell) + target->width);
	return groups * (double) size <= (double) get_hash_memory_limit();
}

/* Forget all groups. */
void
zm_groups_reset(ZmGroups *groups)
{
	MemoryContextReset(groups->context);
	groups->all = NIL;
	groups->table = NULL;
	groups->parts = NULL;
	groups->recent = NULL;
}

static pg_attribute_always_inline ZmKeyPart
part_of_bytes(ZmString bytes, int64 mark, bool located)
{
	if (likely(bytes.length <= 8))
		return (ZmKeyPart){located ? zm_batch_word(bytes) :
									 zm_string_word(bytes),
						   bytes.length | mark};
	return (ZmKeyPart){zm_hash_string(bytes), bytes.length | mark, bytes.data};
}

static inline ZmKeyPart
part_of_bucket(ZmGroupKey *key, int64 value)
{
	int64 bucket = zm_subject_bucket(&key->subject, value, &key->zone);

	return (ZmKeyPart){(uint64) bucket, key->zone.offset};
}

static pg_attribute_always_inline ZmKeyPart
part_of_stored(const ZmAttribute *attribute, const char *stored)
{
	if (stored == NULL)
		return (ZmKeyPart){0, NULL_MARK};
	if (attribute->byval)
		return (ZmKeyPart){fetch_att(stored, true, attribute->length)};
	if (attribute->length == -1 &&
		likely(zm_is_short(stored) || !zm_is_toasted(stored)))
		return part_of_bytes(zm_payload_of(stored), 0, true);
	return part_of_bytes((ZmString){stored,
									(int)
										att_addlength_pointer(0,
															  attribute->length,
															  stored)},
						 RAW_MARK,
						 true);
}

/* Do all keys in a range fall in one bucket?  If so, *part is that one. */
static bool
part_of_range(ZmGroupKey *key, ZmRange range, ZmKeyPart *part)
{
	ZmKeyPart last;
	int64 offset_ends;

	*part = part_of_bucket(key, range.lo);
	offset_ends = key->zone.during.hi;
	last = part_of_bucket(key, range.hi);
	return parts_equal(part, &last, 1) && key->zone.during.hi == offset_ends;
}

/* "columns" holds the value of each key's column in the group's first row. */
static ZmGroup *
create_group(ZmGroups *groups, const ZmKeyPart *parts, const Datum *columns)
{
	MemoryContext caller = MemoryContextSwitchTo(groups->context);
	ZmGroup *group = palloc0(size_of_group(groups->nkeys, groups->nstates));

	group->parts = (ZmKeyPart *) (group->states + groups->nstates);
	group->values = (Datum *) (group->parts + groups->nkeys);
	group->nulls = (bool *) (group->values + groups->nkeys);

	for (int i = 0; i < groups->nkeys; i++)
	{
		const ZmGroupKey *key = &groups->keys[i];
		int at = key->column->varattno - 1;
		Form_pg_attribute attribute =
			TupleDescAttr(groups->slot->tts_tupleDescriptor, at);

		group->parts[i] = parts[i];
		if (parts[i].data != NULL)
			group->parts[i].data = memcpy(palloc(part_length(&parts[i])),
										  parts[i].data,
										  part_length(&parts[i]));

		group->nulls[i] = parts[i].extra == NULL_MARK;
		if (group->nulls[i])
			continue;
		group->values[i] = datumCopy(columns[i],
									 attribute->attbyval,
									 attribute->attlen);
		if (key->bucketed)
		{
			groups->slot->tts_values[at] = columns[i];
			groups->slot->tts_isnull[at] = false;
			groups->econtext->ecxt_scantuple = groups->slot;
			group->values[i] = ExecEvalExpr(key->state,
											groups->econtext,
											&group->nulls[i]);
		}
	}
	groups->all = lappend(groups->all, group);
	MemoryContextSwitchTo(caller);
	return group;
}

static inline Entry *
find_entry(ZmGroups *groups, const ZmKeyPart *parts)
{
	if (unlikely(groups->table == NULL))
		groups->table = zm_group_create(groups->context, 128, groups);
	return zm_group_lookup(groups->table, parts);
}

static ZmGroup *
add_group(ZmGroups *groups, const ZmKeyPart *parts, const Datum *columns)
{
	ZmGroup *group = create_group(groups, parts, columns);
	zm_group_hash *table = groups->table;
	bool found;

	if ((uint64) table->members *
			(table->members > MANY_GROUPS ? SLOTS_IF_MANY : SLOTS_IF_FEW) >
		table->size)
		zm_group_grow(table, table->size * 2);
	zm_group_insert(table, group->parts, &found)->group = group;
	return group;
}

/* Do all rows that reach us count as having one value of this key? */
static inline bool
is_settled(const ZmGroupKey *key)
{
	return key->probe != NULL && zm_probe_decides_join(key->probe);
}

/* Fill in key k of each row.  Returns true if it is the same in all. */
static bool
read_key(ZmGroups *groups, int k, const ZmInput *input)
{
	ZmGroupKey *key = &groups->keys[k];
	ZmBatch *batch = input->batch;
	AttrNumber attnum = key->column->varattno;
	bool any_null = zm_batch_locate(batch, attnum, input->rows, input->nrows);
	const ZmAttribute attribute = batch->attributes[attnum - 1];
	ZmKeyPart *parts = groups->parts + k;
	int stride = groups->nkeys;
	ZmKeyPart shared = {0, MATCHED_MARK};
	bool alike = is_settled(key);

	if (key->bucketed && !any_null)
	{
		ZmRange range = ZM_RANGE_EMPTY;

		zm_keys_of(key->subject.column_type->encoding,
				   batch->stored,
				   input->nrows,
				   batch->keys);
		for (int i = 0; i < input->nrows; i++)
			range = zm_range_hull(range,
								  (ZmRange){batch->keys[i], batch->keys[i]});
		alike = part_of_range(key, range, &shared);
	}

	for (Size i = 0; i < (Size) input->nrows; i++)
	{
		const char *stored = batch->stored[i];
		int64 value;

		groups->stored[i * stride + k] = stored;
		if (alike)
			parts[i * stride] = shared;
		else if (key->bucketed && stored != NULL)
		{
			zm_keys_of(key->subject.column_type->encoding, &stored, 1, &value);
			parts[i * stride] = part_of_bucket(key, value);
		}
		else
			parts[i * stride] = part_of_stored(&attribute, stored);
	}

	for (Size i = 1; i < (Size) input->nrows && !alike; i++)
	{
		if (!parts_equal(&parts[0], &parts[i * stride], 1))
			return false;
	}
	return true;
}

static pg_noinline ZmGroup *
add_group_of_row(ZmGroups *groups, const ZmBatch *batch, Size i)
{
	Datum columns[ZM_MAX_GROUP_KEYS] = {0};

	for (int k = 0; k < groups->nkeys; k++)
	{
		const char *stored = groups->stored[i * groups->nkeys + k];

		if (stored != NULL)
			columns[k] = zm_batch_datum(batch,
										groups->keys[k].column->varattno,
										stored);
	}
	return add_group(groups, groups->parts + i * groups->nkeys, columns);
}

static pg_attribute_always_inline ZmGroup *
group_of_row(ZmGroups *groups, const ZmBatch *batch, Size i)
{
	Entry *entry = find_entry(groups, groups->parts + i * groups->nkeys);

	return likely(entry != NULL) ? entry->group :
								   add_group_of_row(groups, batch, i);
}

static inline ZmRecentGroup *
recent_slot(ZmRecentGroup *recent, uint64 word)
{
	return &recent[zm_scatter(word, 64 - ZM_RECENT_GROUP_BITS)];
}

static pg_noinline ZmGroup *
group_of_value(ZmGroups *groups, const ZmBatch *batch, const char *stored)
{
	AttrNumber attnum = groups->keys[0].column->varattno;
	ZmKeyPart part = part_of_stored(&batch->attributes[attnum - 1], stored);
	ZmRecentGroup *slot = recent_slot(groups->recent, part.word);

	if (unlikely(slot->group == NULL || !parts_equal(&part, &slot->part, 1)))
	{
		ZmGroup *group;

		groups->parts[0] = part;
		groups->stored[0] = stored;
		group = group_of_row(groups, batch, 0);
		*slot = (ZmRecentGroup){group->parts[0], group};
	}
	return slot->group;
}

/* With a constant attribute, the loop's common path fits in registers. */
static pg_attribute_always_inline void
find_recent_groups(ZmGroups *groups, const ZmBatch *batch,
				   ZmAttribute attribute, ZmGroup **found, int n)
{
	ZmRecentGroup *recent = groups->recent;
	const char **values = batch->stored;

	for (int i = 0; i < n; i++)
	{
		const char *stored = values[i];
		ZmGroup *group = NULL;

		if (likely(attribute.byval || (likely(stored != NULL) &&
									   likely(zm_short_length(stored) <= 8))))
		{
			ZmKeyPart part = part_of_stored(&attribute, stored);
			const ZmRecentGroup *slot = recent_slot(recent, part.word);

			if (likely(parts_equal(&part, &slot->part, 1)))
				group = slot->group;
		}
		found[i] = likely(group != NULL) ?
					   group :
					   group_of_value(groups, batch, stored);
	}
}

/*
 * The commonest grouping is by one column with few, short values.  Those are
 * found in a direct-mapped cache, with no branch that depends on the value.
 */
static pg_noinline void
assign_by_column(ZmGroups *groups, ZmInput *input)
{
	ZmBatch *batch = input->batch;
	AttrNumber attnum = groups->keys[0].column->varattno;
	ZmGroup *found[MaxHeapTuplesPerPage];
	ZmState **states = input->states;
	const ZmRow *rows = input->rows;
	int n = input->nrows;
	ZmAttribute attribute;
	int alike = 1;

	zm_batch_locate(batch, attnum, rows, n);
	attribute = batch->attributes[attnum - 1];
	if (attribute.length == -1)
		find_recent_groups(groups, batch, (ZmAttribute){.length = -1}, found, n);
	else if (attribute.byval)
		find_recent_groups(groups,
						   batch,
						   (ZmAttribute){.length = attribute.length,
										 .byval = true},
						   found,
						   n);
	else
	{
		for (int i = 0; i < n; i++)
			found[i] = group_of_value(groups, batch, batch->stored[i]);
	}

	while (alike < n && found[alike] == found[0])
		alike++;
	input->common = alike == n ? found[0]->states : NULL;
	if (alike == n)
		found[0]->rows += n;
	else
	{
		for (int i = 0; i < n; i++)
		{
			found[i]->rows++;
			states[rows[i]] = found[i]->states;
		}
	}
}

/*
 * Take the rows' cache misses together: on the table, and then on the groups.
 * GCC drops a call to a function that only prefetches.
 */
static pg_attribute_always_inline void
prefetch_groups(const ZmGroups *groups, int nrows)
{
	const Entry *entries[MaxHeapTuplesPerPage];

	for (Size i = 0; i < (Size) nrows; i++)
	{
		uint32 hash = hash_parts(groups->parts + i * groups->nkeys,
								 groups->nkeys);

		entries[i] = &groups->table->data[hash & groups->table->sizemask];
		__builtin_prefetch(entries[i]);
	}
	for (int i = 0; i < nrows; i++)
	{
		__builtin_prefetch(entries[i]->parts);
		__builtin_prefetch(entries[i]->group);
	}
}

/* Count the rows into their groups, and set input->common or input->states. */
void
zm_groups_assign_rows(ZmGroups *groups, ZmInput *input)
{
	Size count = (Size) groups->nkeys * MaxHeapTuplesPerPage;
	bool many = list_length(groups->all) > MANY_GROUPS;
	bool alike = true;

	input->scattered = many;
	if (groups->parts == NULL)
	{
		groups->parts = MemoryContextAlloc(groups->context,
										   count * sizeof(ZmKeyPart));
		groups->stored = MemoryContextAlloc(groups->context,
											count * sizeof(char *));
	}
	if (groups->nkeys == 1 && !groups->keys[0].bucketed && !many &&
		!is_settled(groups->keys))
	{
		if (groups->recent == NULL)
			groups->recent = MemoryContextAllocZero(groups->context,
													sizeof(ZmRecentGroup)
														<< ZM_RECENT_GROUP_BITS);
		assign_by_column(groups, input);
		return;
	}

	for (int k = 0; k < groups->nkeys; k++)
		alike &= read_key(groups, k, input);
	if (many && !alike)
		prefetch_groups(groups, input->nrows);

	for (int i = 0; i < (alike ? 1 : input->nrows); i++)
	{
		ZmGroup *group = group_of_row(groups, input->batch, i);

		group->rows += alike ? input->nrows : 1;
		input->states[input->rows[i]] = group->states;
	}
	input->common = alike ? input->states[input->rows[0]] : NULL;
}

/* If all rows with these facts have one value of the key, find it. */
static bool
read_zone_key(ZmGroupKey *key, const ZmFacts *facts, ZmKeyPart *part,
			  Datum *column)
{
	const ZmSummary *summary = &facts->summary;
	const ZmType *type = zm_type_lookup(key->column->vartype);
	ZmRange hull = zm_summary_hull(summary);

	if (!facts->exact || !zm_summary_has(summary, ZM_SUMMARY_KNOWN))
		return false;
	*part = (ZmKeyPart){0, NULL_MARK};
	if (!zm_summary_has(summary, ZM_SUMMARY_HAS_VALUE))
		return true;
	if (zm_summary_has(summary, ZM_SUMMARY_HAS_NULL))
		return false;

	if (type->encoding == ZM_ENCODING_TEXT &&
		zm_summary_has(summary, ZM_SUMMARY_SINGLE))
	{
		ZmString string = zm_summary_single_string(summary);

		*part = part_of_bytes(string, 0, false);
		if (column != NULL)
			*column = PointerGetDatum(
				cstring_to_text_with_len(string.data, string.length));
		return true;
	}

	if (!zm_encoding_is_reversible(type->encoding))
		return false;
	*part = (ZmKeyPart){zm_datum_of_key(type->encoding, hull.lo, false)};
	if (column != NULL)
		*column = part->word;
	return key->bucketed ? part_of_range(key, hull, part) : hull.lo == hull.hi;
}

bool
zm_groups_has_one_in_zone(ZmGroups *groups, ZmReader *reader, ZmZone zone)
{
	for (int k = 0; k < groups->nkeys; k++)
	{
		ZmGroupKey *key = &groups->keys[k];
		ZmKeyPart part;

		if (!read_zone_key(key,
						   zm_reader_facts(reader, key->column->varattno, zone),
						   &part,
						   NULL))
			return false;
	}
	return true;
}

/* The zone has rows, and they are in one group. */
ZmGroup *
zm_group_of_zone(ZmGroups *groups, ZmReader *reader, ZmZone zone)
{
	ZmKeyPart parts[ZM_MAX_GROUP_KEYS] = {0};
	Datum columns[ZM_MAX_GROUP_KEYS] = {0};
	Entry *entry;

	for (int k = 0; k < groups->nkeys; k++)
	{
		ZmGroupKey *key = &groups->keys[k];

		read_zone_key(key,
					  zm_reader_facts(reader, key->column->varattno, zone),
					  &parts[k],
					  &columns[k]);
	}
	entry = find_entry(groups, parts);
	return entry != NULL ? entry->group : add_group(groups, parts, columns);
}
