/*
 * rewrite.c
 *	  The callback behind VACUUM FULL and CLUSTER, and rewriting in any order.
 *
 * A rewrite bypasses the insert callbacks, so the metapage is made before it
 * and the map after it.
 *
 * To sort with no index, zm_rewrite_in_order() sets an order aside and runs
 * VACUUM FULL's code, which takes care of indexes, TOAST and the catalogs.
 * Tuples go through the sort whole, since a minimal tuple has no xmin or xmax.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "access/rewriteheap.h"
#include "catalog/pg_type.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "am/rewrite.h"
#include "map/summarize.h"

/* What a tuple is sorted as, after its sort keys */
typedef struct Parcel
{
	int32 vl_len_;
	ItemPointerData self;
	char tuple[FLEXIBLE_ARRAY_MEMBER]; /* not aligned */
} Parcel;

typedef struct Copier
{
	Relation old_table;
	Relation new_table;
	TransactionId oldest_xmin;
	ZmOrder *order;
	RewriteState rewrite;
	Tuplesortstate *sort;
	TupleDesc sort_desc;
	MemoryContext row_context;
	double kept;
	double removed;
	double recently_dead;
} Copier;

static Oid pending_relid;
static ZmOrder *pending_order;

static void
begin_sort(Copier *copier)
{
	const ZmOrder *order = copier->order;
	int nkeys = order->nkeys;
	AttrNumber *positions = palloc(nkeys * sizeof(AttrNumber));

	copier->sort_desc = CreateTemplateTupleDesc(nkeys + 1);
	for (int i = 0; i <= nkeys; i++)
	{
		Oid type = i < nkeys ? order->types[i] : BYTEAOID;

		TupleDescInitEntry(copier->sort_desc,
						   (AttrNumber) (i + 1),
						   NULL,
						   type,
						   -1,
						   0);
		if (i < nkeys)
			positions[i] = (AttrNumber) (i + 1);
	}
	copier->sort = tuplesort_begin_heap(copier->sort_desc,
										nkeys,
										positions,
										order->operators,
										order->collations,
										palloc0(nkeys * sizeof(bool)),
										maintenance_work_mem,
										NULL,
										TUPLESORT_NONE);
}

/* Decide a tuple's fate as CLUSTER does, and count it. */
static bool
keep_tuple(Copier *copier, HeapTuple tuple, Buffer buffer)
{
	HTSV_Result state;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	state = HeapTupleSatisfiesVacuum(tuple, copier->oldest_xmin, buffer);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);

	if (state == HEAPTUPLE_DEAD)
	{
		copier->removed += 1;
		if (rewrite_heap_dead_tuple(copier->rewrite, tuple))
		{
			copier->removed += 1;
			copier->recently_dead -= 1;
		}
		return false;
	}
	copier->kept += 1;
	copier->recently_dead += state == HEAPTUPLE_RECENTLY_DEAD ||
							 state == HEAPTUPLE_DELETE_IN_PROGRESS;
	return true;
}

static void
sort_tuple(Copier *copier, TupleTableSlot *row, HeapTuple tuple,
		   TupleTableSlot *sorted)
{
	MemoryContext caller = MemoryContextSwitchTo(copier->row_context);
	Size size = offsetof(Parcel, tuple) + tuple->t_len;
	Parcel *parcel = palloc(size);

	SET_VARSIZE(parcel, size);
	parcel->self = tuple->t_self;
	memcpy(parcel->tuple, tuple->t_data, tuple->t_len);

	ExecClearTuple(sorted);
	zm_order_keys(copier->order, row, sorted->tts_values, sorted->tts_isnull);
	sorted->tts_values[copier->order->nkeys] = PointerGetDatum(parcel);
	sorted->tts_isnull[copier->order->nkeys] = false;
	tuplesort_puttupleslot(copier->sort, ExecStoreVirtualTuple(sorted));

	MemoryContextSwitchTo(caller);
	MemoryContextReset(copier->row_context);
}

static void
read_old_table(Copier *copier)
{
	TableScanDesc scan = table_beginscan_strat(copier->old_table,
											   SnapshotAny,
											   0,
											   NULL,
											   true,
											   false);
	TupleTableSlot *row = table_slot_create(copier->old_table, NULL);
	TupleTableSlot *sorted = MakeSingleTupleTableSlot(copier->sort_desc,
													  &TTSOpsVirtual);

	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE,
								 PROGRESS_CLUSTER_PHASE_SEQ_SCAN_HEAP);
	pgstat_progress_update_param(PROGRESS_CLUSTER_TOTAL_HEAP_BLKS,
								 ((HeapScanDesc) scan)->rs_nblocks);

	while (table_scan_getnextslot(scan, ForwardScanDirection, row))
	{
		HeapTuple tuple = ExecFetchSlotHeapTuple(row, false, NULL);

		CHECK_FOR_INTERRUPTS();
		if (keep_tuple(copier,
					   tuple,
					   ((BufferHeapTupleTableSlot *) row)->buffer))
			sort_tuple(copier, row, tuple, sorted);
		pgstat_progress_update_param(PROGRESS_CLUSTER_HEAP_BLKS_SCANNED,
									 ItemPointerGetBlockNumber(&tuple->t_self) +
										 1);
		pgstat_progress_update_param(PROGRESS_CLUSTER_HEAP_TUPLES_SCANNED,
									 (int64) copier->kept);
	}
	ExecDropSingleTupleTableSlot(sorted);
	ExecDropSingleTupleTableSlot(row);
	table_endscan(scan);
}

/* Forming it anew drops the dropped columns and fills in the missing ones. */
static void
write_tuple(Copier *copier, Datum datum, Datum *values, bool *nulls)
{
	TupleDesc desc = RelationGetDescr(copier->new_table);
	ZmString parcel = zm_payload_of(DatumGetPointer(datum));
	HeapTupleData old = {.t_len = parcel.length - sizeof(ItemPointerData),
						 .t_tableOid = RelationGetRelid(copier->old_table)};

	old.t_data = palloc(old.t_len);
	memcpy(&old.t_self, parcel.data, sizeof(ItemPointerData));
	memcpy(old.t_data, parcel.data + sizeof(ItemPointerData), old.t_len);

	heap_deform_tuple(&old, RelationGetDescr(copier->old_table), values, nulls);
	for (int i = 0; i < desc->natts; i++)
		nulls[i] |= TupleDescAttr(desc, i)->attisdropped;
	rewrite_heap_tuple(copier->rewrite,
					   &old,
					   heap_form_tuple(desc, values, nulls));
}

static void
write_new_table(Copier *copier)
{
	int natts = RelationGetNumberOfAttributes(copier->new_table);
	Datum *values = palloc(natts * sizeof(Datum));
	bool *nulls = palloc(natts * sizeof(bool));
	TupleTableSlot *sorted = MakeSingleTupleTableSlot(copier->sort_desc,
													  &TTSOpsMinimalTuple);
	int64 written = 0;

	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE,
								 PROGRESS_CLUSTER_PHASE_WRITE_NEW_HEAP);
	while (tuplesort_gettupleslot(copier->sort, true, false, sorted, NULL))
	{
		MemoryContext caller = MemoryContextSwitchTo(copier->row_context);
		bool isnull;

		CHECK_FOR_INTERRUPTS();
		write_tuple(copier,
					slot_getattr(sorted, copier->sort_desc->natts, &isnull),
					values,
					nulls);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(copier->row_context);
		pgstat_progress_update_param(PROGRESS_CLUSTER_HEAP_TUPLES_WRITTEN,
									 ++written);
	}
	ExecDropSingleTupleTableSlot(sorted);
}

static void
copy_in_order(Copier *copier, TransactionId xid_cutoff,
			  MultiXactId multi_cutoff)
{
	pgstat_progress_update_param(PROGRESS_CLUSTER_COMMAND,
								 PROGRESS_CLUSTER_COMMAND_CLUSTER);
	copier->row_context = AllocSetContextCreate(CurrentMemoryContext,
												"zonemap rewrite",
												ALLOCSET_DEFAULT_SIZES);
	copier->rewrite = begin_heap_rewrite(copier->old_table,
										 copier->new_table,
										 copier->oldest_xmin,
										 xid_cutoff,
										 multi_cutoff);
	begin_sort(copier);

	read_old_table(copier);
	pgstat_progress_update_param(PROGRESS_CLUSTER_PHASE,
								 PROGRESS_CLUSTER_PHASE_SORT_TUPLES);
	tuplesort_performsort(copier->sort);
	write_new_table(copier);

	tuplesort_end(copier->sort);
	end_heap_rewrite(copier->rewrite);
	MemoryContextDelete(copier->row_context);
}

void
zm_copy_for_cluster(Relation old_table, Relation new_table, Relation old_index,
					bool use_sort, TransactionId oldest_xmin,
					TransactionId *xid_cutoff, MultiXactId *multi_cutoff,
					double *num_tuples, double *tups_vacuumed,
					double *tups_recently_dead)
{
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	uint64 sealed = 0;

	if (RelationGetNumberOfBlocks(old_table) > 0)
		zm_map_start(new_table);

	if (pending_relid == RelationGetRelid(old_table))
	{
		Copier copier = {.old_table = old_table,
						 .new_table = new_table,
						 .oldest_xmin = oldest_xmin,
						 .order = pending_order};

		copy_in_order(&copier, *xid_cutoff, *multi_cutoff);
		*num_tuples += copier.kept;
		*tups_vacuumed += copier.removed;
		*tups_recently_dead += copier.recently_dead;
	}
	else
		GetHeapamTableAmRoutine()->relation_copy_for_cluster(old_table,
															 new_table,
															 old_index,
															 use_sort,
															 oldest_xmin,
															 xid_cutoff,
															 multi_cutoff,
															 num_tuples,
															 tups_vacuumed,
															 tups_recently_dead);

	zm_map_summarize(new_table, false, oldest_xmin, strategy, &sealed);
	FreeAccessStrategy(strategy);
}

/* The caller has checked its rights, and must not have the table open. */
void
zm_rewrite_in_order(Oid relid, ZmOrder *order)
{
	pending_relid = relid;
	pending_order = order;
	PG_TRY();
	{
		zm_cluster_relation(relid);
	}
	PG_FINALLY();
	{
		pending_relid = InvalidOid;
	}
	PG_END_TRY();
}
