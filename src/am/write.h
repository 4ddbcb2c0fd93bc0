/*
 * write.h
 *	  The callbacks that write tuples.
 */
#ifndef ZM_WRITE_H
#define ZM_WRITE_H

#include "access/heapam.h"

#include "compat/compat.h"

extern void zm_tuple_insert(Relation rel, TupleTableSlot *slot, CommandId cid,
							int options, BulkInsertState bistate);
extern void zm_tuple_insert_speculative(Relation rel, TupleTableSlot *slot,
										CommandId cid, int options,
										BulkInsertState bistate, uint32 token);
extern void zm_multi_insert(Relation rel, TupleTableSlot **slots, int nslots,
							CommandId cid, int options,
							BulkInsertState bistate);
extern void zm_finish_bulk_insert(Relation rel, int options);
extern TM_Result zm_tuple_delete(Relation rel, ItemPointer tid, CommandId cid,
								 Snapshot snapshot, Snapshot crosscheck,
								 bool wait, TM_FailureData *failure,
								 bool changing_part);
extern TM_Result zm_tuple_update(Relation rel, ItemPointer old_tid,
								 TupleTableSlot *slot, CommandId cid,
								 Snapshot snapshot, Snapshot crosscheck,
								 bool wait, TM_FailureData *failure,
								 LockTupleMode *lockmode,
								 TU_UpdateIndexes *update_indexes);

#endif
