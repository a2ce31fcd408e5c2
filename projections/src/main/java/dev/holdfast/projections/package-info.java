/** Read models. Each view is a pure fold over events; {@code store} keeps them with Hibernate ORM. */
@NullMarked
package dev.holdfast.projections;

import org.jspecify.annotations.NullMarked;
