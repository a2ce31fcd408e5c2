package dev.holdfast.server.support;

import jakarta.inject.Singleton;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.NotSupportedException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import org.axonframework.common.transaction.Transaction;
import org.axonframework.common.transaction.TransactionManager;

/** JTA for Axon: begins a transaction, or joins the thread's. Axon's JDBC stores and Hibernate then share one connection. */
@Singleton
public final class Transactions implements TransactionManager {
    private final jakarta.transaction.TransactionManager jta;

    Transactions(jakarta.transaction.TransactionManager jta) {
        this.jta = jta;
    }

    @Override
    public Transaction startTransaction() {
        try {
            boolean joined = isOpen();
            if (!joined) {
                jta.begin();
            }
            return new Open(joined);
        } catch (SystemException | NotSupportedException e) {
            throw new IllegalStateException("Could not begin a transaction", e);
        }
    }

    private boolean isOpen() throws SystemException {
        return jta.getStatus() != Status.STATUS_NO_TRANSACTION;
    }

    private final class Open implements Transaction {
        private final boolean joined;

        Open(boolean joined) {
            this.joined = joined;
        }

        @Override
        public void commit() {
            try {
                if (!joined) {
                    jta.commit();
                }
            } catch (SystemException | RollbackException | HeuristicMixedException | HeuristicRollbackException e) {
                throw new IllegalStateException("Could not commit", e);
            }
        }

        @Override
        public void rollback() {
            try {
                if (!isOpen()) {
                    return; // A commit that failed has already ended it.
                }
                if (joined) {
                    jta.setRollbackOnly();
                } else {
                    jta.rollback();
                }
            } catch (SystemException e) {
                throw new IllegalStateException("Could not roll back", e);
            }
        }
    }
}
