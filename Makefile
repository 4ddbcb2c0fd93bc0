# Out of tree: make -f /path/to/zonemap/Makefile
top := $(dir $(firstword $(MAKEFILE_LIST)))

EXTENSION = zonemap
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(top)zonemap.control)
DATA = zonemap--$(EXTVERSION).sql
PGFILEDESC = "zonemap - tables that skip extents by their min and max"

MODULE_big = zonemap
OBJS := $(patsubst $(top)%.c,%.o,$(sort $(wildcard $(top)src/*.c $(top)src/*/*.c)))
PG_CPPFLAGS = -I$(top)src

REGRESS := setup $(filter-out setup,$(sort $(basename $(notdir $(wildcard $(top)sql/*.sql)))))
REGRESS_OPTS = --encoding=UTF8

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS) $(OBJS:.o=.bc): $(wildcard $(top)src/*.h $(top)src/*/*.h) | folders

.PHONY: folders
folders:
	@mkdir -p $(sort $(dir $(OBJS)))
