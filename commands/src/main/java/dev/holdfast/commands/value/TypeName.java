package dev.holdfast.commands.value;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The name under which a type is stored and sent. Classes may be renamed; these names may not. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface TypeName {
    String value();

    /** Raised, with an upcaster, when a stored shape has to change incompatibly. */
    int revision() default 1;
}
