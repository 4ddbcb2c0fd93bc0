/*
 * writer.h
 *	  Keeping the map true as rows are written.
 */
#ifndef ZM_WRITER_H
#define ZM_WRITER_H

#include "executor/tuptable.h"
#include "utils/relcache.h"

extern void zm_writer_add(Relation rel, TupleTableSlot **rows, int n);
extern void zm_writer_remove(Relation rel, ItemPointer tid);
extern void zm_writer_advance(Relation rel, ItemPointer tid);
extern void zm_writer_finish_load(Relation rel);
extern void zm_writer_distrust_map(Relation rel);

#endif
