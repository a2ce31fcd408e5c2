package dev.holdfast.projections.store;

import jakarta.persistence.Column;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;

/** A view, stored whole. Subclasses add only the columns that it is searched by. */
@MappedSuperclass
public abstract class DocumentRow {
    @Id
    String id = "";

    @Column(columnDefinition = "text")
    String document = "";
}
