/*
 * settings.h
 *	  The zonemap.* settings.
 */
#ifndef ZM_SETTINGS_H
#define ZM_SETTINGS_H

typedef enum ZmJoinFilterMode
{
	ZM_JOIN_FILTER_OFF,
	ZM_JOIN_FILTER_AUTO,
	ZM_JOIN_FILTER_FORCE
} ZmJoinFilterMode;

extern bool zm_enable_scan;
extern int zm_join_filter;
extern bool zm_enable_join_minmax;
extern bool zm_enable_topn;
extern bool zm_enable_minmax;
extern bool zm_enable_aggregate;
extern bool zm_enable_map_aggregate;
extern bool zm_debug;

extern void zm_settings_init(void);

#endif
