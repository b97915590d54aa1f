//! Connection endpoints (CEPs), and the table that decides which of them may listen.

use std::collections::BTreeMap;
use std::fmt;

use super::ObjectId;

/// The port GUID that stands for every port.
pub const ALL_PORTS: u64 = 0;

/// Names an endpoint. Numbers start at 1 and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CepId(pub u32);

impl fmt::Display for CepId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CEP {}", self.0)
    }
}

/// Bytes that a request's private data must hold, at an offset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Compare {
    pub offset: u8,
    pub bytes: Vec<u8>,
}

/// Which connection requests a listen asks for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListenKey {
    pub service: u64,
    /// A port GUID, or [`ALL_PORTS`].
    pub port: u64,
    pub compare: Option<Compare>,
}

/// The parts of an incoming REQ that select a listen.
#[derive(Clone, Debug)]
pub struct Request {
    pub service: u64,
    pub port: u64,
    pub private_data: [u8; Request::PRIVATE_BYTES],
}

impl Request {
    /// The size of a REQ's private data.
    pub const PRIVATE_BYTES: usize = 92;
}

/// The rule that decides whether two listens can stand together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    OtherService,
    OtherPort,
    OtherBytes,
    /// One of them has no compare data, so it takes every request.
    NoCompareData,
    /// Their compare data differ in offset or length, so one request could match both.
    OtherRange,
    SameBytes,
}

impl Overlap {
    /// Whether the later listen is refused.
    pub fn clashes(self) -> bool {
        matches!(self, Self::NoCompareData | Self::OtherRange | Self::SameBytes)
    }
}

impl ListenKey {
    /// How this listen relates to `other`.
    pub fn overlap(&self, other: &Self) -> Overlap {
        if self.service != other.service {
            return Overlap::OtherService;
        }
        if self.port != other.port && self.port != ALL_PORTS && other.port != ALL_PORTS {
            return Overlap::OtherPort;
        }
        match (&self.compare, &other.compare) {
            (None, _) | (_, None) => Overlap::NoCompareData,
            (Some(a), Some(b)) if a.offset != b.offset || a.bytes.len() != b.bytes.len() => {
                Overlap::OtherRange
            }
            (Some(a), Some(b)) if a.bytes == b.bytes => Overlap::SameBytes,
            _ => Overlap::OtherBytes,
        }
    }

    fn accepts(&self, request: &Request) -> bool {
        let holds = |compare: &Compare| {
            let from_offset = request.private_data.get(usize::from(compare.offset)..);
            from_offset.is_some_and(|data| data.starts_with(&compare.bytes))
        };
        self.service == request.service
            && (self.port == ALL_PORTS || self.port == request.port)
            && self.compare.as_ref().is_none_or(holds)
    }
}

/// Why the table refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListenError {
    /// There is no room for another endpoint.
    Exhausted,
    /// The endpoint was destroyed, or never existed.
    NoSuchEndpoint(CepId),
    AlreadyListening(CepId),
    /// The compare data run past the end of a REQ's private data.
    CompareOutOfRange,
    Duplicate {
        of: CepId,
        overlap: Overlap,
    },
}

impl fmt::Display for ListenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exhausted => write!(f, "the connection manager has no room for another CEP"),
            Self::NoSuchEndpoint(cep) => write!(f, "{cep} does not exist, or has been destroyed"),
            Self::AlreadyListening(cep) => write!(f, "{cep} is already listening"),
            Self::CompareOutOfRange => {
                write!(f, "the compare data end past byte {} of the private data", Request::PRIVATE_BYTES)
            }
            Self::Duplicate { of, .. } => write!(f, "it clashes with the listen on {of}"),
        }
    }
}

impl std::error::Error for ListenError {}

#[derive(Clone, Debug, Hash)]
struct Endpoint<Owner> {
    owner: Owner,
    key: Option<ListenKey>,
    upcalls: u32,
    /// Destroyed, but kept until its last up-call ends.
    closing: bool,
}

/// Every endpoint of one host.
#[derive(Clone, Debug, Hash)]
pub struct ListenTable<Owner = ObjectId> {
    endpoints: BTreeMap<CepId, Endpoint<Owner>>,
    made: u32,
    capacity: Option<u32>,
}

impl<Owner> Default for ListenTable<Owner> {
    fn default() -> Self {
        Self { endpoints: BTreeMap::new(), made: 0, capacity: None }
    }
}

impl<Owner: Copy> ListenTable<Owner> {
    /// Makes [`ListenTable::create`] fail once this many endpoints exist.
    pub fn set_capacity(&mut self, capacity: u32) {
        self.capacity = Some(capacity);
    }

    /// Makes an idle endpoint whose up-calls go to `owner`. It takes no reference on the owner.
    pub fn create(&mut self, owner: Owner) -> Result<CepId, ListenError> {
        if self.capacity.is_some_and(|capacity| self.endpoints.len() >= capacity as usize) {
            return Err(ListenError::Exhausted);
        }
        self.made += 1;
        self.endpoints.insert(CepId(self.made), Endpoint { owner, key: None, upcalls: 0, closing: false });
        Ok(CepId(self.made))
    }

    /// How `key` relates to each listen in the table.
    pub fn overlaps(&self, key: &ListenKey) -> impl Iterator<Item = (CepId, Overlap)> {
        self.endpoints.iter().filter_map(|(id, endpoint)| Some((*id, key.overlap(endpoint.key.as_ref()?))))
    }

    /// Whether a listen for `key` would be accepted now.
    pub fn admits(&self, key: &ListenKey) -> Result<(), ListenError> {
        let end = key.compare.as_ref().map_or(0, |compare| usize::from(compare.offset) + compare.bytes.len());
        if end > Request::PRIVATE_BYTES {
            return Err(ListenError::CompareOutOfRange);
        }
        let clash = self.overlaps(key).find(|(_, overlap)| overlap.clashes());
        clash.map_or(Ok(()), |(of, overlap)| Err(ListenError::Duplicate { of, overlap }))
    }

    /// Starts listening. A refusal leaves every endpoint as it was.
    pub fn listen(&mut self, cep: CepId, key: ListenKey) -> Result<(), ListenError> {
        if self.open(cep)?.key.is_some() {
            return Err(ListenError::AlreadyListening(cep));
        }
        self.admits(&key)?;
        self.open(cep)?.key = Some(key);
        Ok(())
    }

    /// Stops the endpoint's listen at once. Gives its owner if the endpoint is gone too;
    /// otherwise the last [`ListenTable::end_upcall`] does.
    pub fn destroy(&mut self, cep: CepId) -> Result<Option<Owner>, ListenError> {
        let endpoint = self.open(cep)?;
        endpoint.key = None;
        endpoint.closing = true;
        Ok(self.remove_if_done(cep))
    }

    /// Who listens for `request`.
    pub fn owner_for(&self, request: &Request) -> Option<Owner> {
        let accepts =
            |endpoint: &&Endpoint<Owner>| endpoint.key.as_ref().is_some_and(|key| key.accepts(request));
        self.endpoints.values().find(accepts).map(|endpoint| endpoint.owner)
    }

    /// Finds the listen that `request` is for, and keeps its endpoint until the up-call ends.
    pub fn begin_upcall(&mut self, request: &Request) -> Option<(CepId, Owner)> {
        let (id, endpoint) = self
            .endpoints
            .iter_mut()
            .find(|(_, endpoint)| endpoint.key.as_ref().is_some_and(|key| key.accepts(request)))?;
        endpoint.upcalls += 1;
        Some((*id, endpoint.owner))
    }

    /// Ends an up-call. Gives the owner if that completed the endpoint's destruction.
    pub fn end_upcall(&mut self, cep: CepId) -> Option<Owner> {
        let endpoint = self.endpoints.get_mut(&cep)?;
        endpoint.upcalls = endpoint.upcalls.saturating_sub(1);
        self.remove_if_done(cep)
    }

    /// The endpoints that exist, with their owners.
    pub fn endpoints(&self) -> impl Iterator<Item = (CepId, Owner)> {
        self.endpoints.iter().map(|(id, endpoint)| (*id, endpoint.owner))
    }

    fn open(&mut self, cep: CepId) -> Result<&mut Endpoint<Owner>, ListenError> {
        let endpoint = self.endpoints.get_mut(&cep).filter(|endpoint| !endpoint.closing);
        endpoint.ok_or(ListenError::NoSuchEndpoint(cep))
    }

    fn remove_if_done(&mut self, cep: CepId) -> Option<Owner> {
        self.endpoints.get(&cep).filter(|endpoint| endpoint.closing && endpoint.upcalls == 0)?;
        self.endpoints.remove(&cep).map(|endpoint| endpoint.owner)
    }
}
