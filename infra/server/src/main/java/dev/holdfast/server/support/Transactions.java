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

/** JTA for Axon: begins a transaction, or joins the thread's. All statements in it then share one connection. */
@Singleton
public final class Transactions implements TransactionManager {
    /** A commit failed, and may have happened all the same. */
    public static final class InDoubt extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        InDoubt(Exception cause) {
            super("Could not commit", cause);
        }
    }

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

    /** Whether this thread is in one. */
    public boolean isOpen() {
        try {
            return jta.getStatus() != Status.STATUS_NO_TRANSACTION;
        } catch (SystemException e) {
            throw new IllegalStateException(e);
        }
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
                throw new InDoubt(e);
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
