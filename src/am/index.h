/*
 * index.h
 *	  The callbacks that build indexes.
 */
#ifndef ZM_INDEX_H
#define ZM_INDEX_H

#include "access/tableam.h"
#include "catalog/index.h"

extern void zm_index_init(void);
extern double zm_index_build_range_scan(
	Relation table, Relation index, IndexInfo *info, bool allow_sync,
	bool anyvisible, bool progress, BlockNumber start, BlockNumber nblocks,
	IndexBuildCallback callback, void *callback_state, TableScanDesc scan);
extern void zm_index_validate_scan(Relation table, Relation index,
								   IndexInfo *info, Snapshot snapshot,
								   ValidateIndexState *state);

#endif
