/*
 * write.c
 *	  The callbacks that write tuples.
 *
 * Each takes the steps under "Writers" in map/README.md.
 */
#include "postgres.h"

#include "storage/predicate.h"

#include "am/write.h"
#include "map/summarize.h"
#include "map/writer.h"

/* Creation and truncation both leave the table with no target block. */
static inline void
before_insert(Relation rel)
{
	if (unlikely(RelationGetTargetBlock(rel) == InvalidBlockNumber))
		zm_map_start(rel);
}

static inline void
check_for_readers(Relation rel)
{
	CheckForSerializableConflictIn(rel, NULL, InvalidBlockNumber);
}

static void
after_insert(Relation rel, TupleTableSlot **slots, int nslots)
{
	zm_writer_add(rel, slots, nslots);
	check_for_readers(rel);
	for (int i = 0; i < nslots; i++)
		zm_writer_advance(rel, &slots[i]->tts_tid);
}

void
zm_tuple_insert(Relation rel, TupleTableSlot *slot, CommandId cid, int options,
				BulkInsertState bistate)
{
	before_insert(rel);
	GetHeapamTableAmRoutine()->tuple_insert(rel, slot, cid, options, bistate);
	after_insert(rel, &slot, 1);
}

void
zm_tuple_insert_speculative(Relation rel, TupleTableSlot *slot, CommandId cid,
							int options, BulkInsertState bistate, uint32 token)
{
	before_insert(rel);
	GetHeapamTableAmRoutine()
		->tuple_insert_speculative(rel, slot, cid, options, bistate, token);
	after_insert(rel, &slot, 1);
}

void
zm_multi_insert(Relation rel, TupleTableSlot **slots, int nslots, CommandId cid,
				int options, BulkInsertState bistate)
{
	before_insert(rel);
	GetHeapamTableAmRoutine()
		->multi_insert(rel, slots, nslots, cid, options, bistate);
	after_insert(rel, slots, nslots);
}

void
zm_finish_bulk_insert(Relation rel, int options)
{
	zm_writer_finish_load(rel);
}

TM_Result
zm_tuple_delete(Relation rel, ItemPointer tid, CommandId cid, Snapshot snapshot,
				Snapshot crosscheck, bool wait, TM_FailureData *failure,
				bool changing_part)
{
	TM_Result result = GetHeapamTableAmRoutine()->tuple_delete(rel,
															   tid,
															   cid,
															   snapshot,
															   crosscheck,
															   wait,
															   failure,
															   changing_part);

	if (result == TM_Ok)
	{
		zm_writer_remove(rel, tid);
		check_for_readers(rel);
	}
	return result;
}

TM_Result
zm_tuple_update(Relation rel, ItemPointer old_tid, TupleTableSlot *slot,
				CommandId cid, Snapshot snapshot, Snapshot crosscheck,
				bool wait, TM_FailureData *failure, LockTupleMode *lockmode,
				TU_UpdateIndexes *update_indexes)
{
	ItemPointerData old = *old_tid; /* which may be the slot's own */
	TM_Result result = GetHeapamTableAmRoutine()->tuple_update(rel,
															   old_tid,
															   slot,
															   cid,
															   snapshot,
															   crosscheck,
															   wait,
															   failure,
															   lockmode,
															   update_indexes);

	if (result != TM_Ok)
		return result;

	if (ItemPointerGetBlockNumber(&old) ==
		ItemPointerGetBlockNumber(&slot->tts_tid))
	{
		zm_writer_add(rel, &slot, 1);
		check_for_readers(rel);
	}
	else
	{
		zm_writer_remove(rel, &old);
		after_insert(rel, &slot, 1);
	}
	return result;
}
