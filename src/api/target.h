/*
 * target.h
 *	  Checking the table and columns that a SQL function is given.
 */
#ifndef ZM_TARGET_H
#define ZM_TARGET_H

#include "funcapi.h"
#include "utils/rel.h"

typedef enum ZmPurpose
{
	ZM_TO_INSPECT, /* reads the map */
	ZM_TO_ADVISE,  /* the same, but takes heap tables too */
	ZM_TO_MAINTAIN /* writes, and needs the rights that VACUUM needs */
} ZmPurpose;

/* The table that a function was given, and its tables with storage in turn */
typedef struct ZmTarget
{
	ZmPurpose purpose;
	Oid relid;
	List *members;
	int position;
	bool any_member; /* with storage */
	bool any_usable;
	Relation table; /* the member in hand */
	MemoryContext caller;
	MemoryContext context; /* current while there is one, and reset after it */
} ZmTarget;

extern ZmTarget zm_target_begin(FunctionCallInfo fcinfo, ZmPurpose purpose);
extern bool zm_target_next(ZmTarget *target);
extern void zm_target_close_table(ZmTarget *target);
extern AttrNumber zm_column_number(Oid relid, const char *name);
extern bool zm_may_see_column(Oid relid, const char *name);
extern void zm_require_no_row_security(Oid relid);
extern bool zm_table_is_readable(Relation table);
extern void zm_return_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls);

#endif
