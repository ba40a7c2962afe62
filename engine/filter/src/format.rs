//! The kinds of personal data and secret that code validates. The build script compiles this file too.

#[derive(Copy, Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Email,
    Phone,
    Card,
    Iban,
    Ip,
    AuTfn,
    BrCpf,
    CaSin,
    CnResident,
    DeTax,
    EsDni,
    FrNir,
    InAadhaar,
    InPan,
    ItFiscal,
    NlBsn,
    PlPesel,
    SePersonal,
    UkNhs,
    UkNino,
    UsItin,
    UsSsn,
    AssignedKey,
    AssignedPassword,
    Authorization,
    UrlPassword,
    PrivateKey,
}
