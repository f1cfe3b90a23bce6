/** What each holder used: one record when it ends, and running totals. */
@NullMarked
package dev.kgres.plugin.accounting;

import org.jspecify.annotations.NullMarked;
